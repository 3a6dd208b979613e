#include "vectors/encoding/json_reader.hpp"

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "vectors/encoding/hex.hpp"
#include "vectors/encoding/input_error.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

constexpr size_t kFewestPacked = 8;

// RapidJSON's handler. A member that returns false has set `problem`.
class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  using Tree = nlohmann::json;

  TreeBuilder(JsonSource source, rapidjson::MemoryStream& bytes) : source_(source), bytes_(bytes) {}

  Tree root;
  std::string problem;

  bool Null() { return add(nullptr); }
  bool Bool(bool value) { return add(value); }
  bool StartObject() { return open(Tree::object()); }
  bool EndObject(size_t /*size*/) { return close(); }

  bool RawNumber(const char* digits, size_t size, bool /*copy*/) {
    const auto fits = [&](auto& integer) {
      const auto [end, error] = std::from_chars(digits, digits + size, integer);
      return error == std::errc() && end == digits + size;
    };
    if (u64 natural = 0; fits(natural)) return add(natural);
    if (std::int64_t negative = 0; fits(negative)) return add(negative);
    const double real = std::strtod(std::string(digits, size).c_str(), nullptr);
    return std::isfinite(real) ? add(real) : refuse("is not JSON: a number is too large");
  }

  bool String(const char* text, size_t size, bool /*copy*/) {
    return (packing_ && pack({text, size})) || add(std::string(text, size));
  }

  bool Key(const char* text, size_t size, bool /*copy*/) {
    member_.assign(text, size);
    return source_ != JsonSource::file || !open_.back()->contains(member_) ||
           refuse(fmt::format("has one object with the member \"{}\" twice", excerpt(member_)));
  }

  bool StartArray() {
    const bool holds_words = source_ == JsonSource::message && !open_.empty() &&
                             open_.back()->is_object() && (member_ == "data" || member_ == "key");
    const bool opened = open(Tree::array());
    // Most lists are of one key, and would only be unpacked again.
    const std::string_view start = std::string_view(bytes_.src_, bytes_.end_).substr(0, 40);
    packing_ = holds_words && start.find(']') == std::string_view::npos;
    if (packing_) pack_ahead();
    return opened;
  }

  bool EndArray(size_t /*parsed*/) {
    if (const size_t size = words_.size(); packing_ && size >= kFewestPacked) {
      *open_.back() = Tree::binary(Array(word_, {size}, words_).bytes, static_cast<u8>(word_));
      words_.clear();
    }
    return close();
  }

 private:
  bool refuse(std::string why) {
    problem = std::move(why);
    return false;
  }

  bool pack(std::string_view digits) {
    for (const DType word : {DType::u8, DType::u16, DType::u32, DType::u64}) {
      if (words_.empty() && 2 * byte_size(word) == digits.size()) word_ = word;
    }
    const auto bits = parse_hex(digits, word_, Spelling::protocol);
    if (bits) words_.push_back(*bits);
    return bits.has_value();
  }

  // Takes words from under the parser, which spends several times as long on each. It stops where
  // a string begins, so the parser still judges all else, and the end of the list.
  void pack_ahead() {
    std::string_view rest(bytes_.src_, bytes_.end_);
    const size_t digits = rest.substr(0, 18).find('"', 1) - 1;
    while (digits <= 16 && rest.size() > digits + 4 && rest[0] == '"' && rest[digits + 1] == '"' &&
           rest[digits + 2] == ',') {
      const size_t next = digits + (rest[digits + 3] == ' ' ? 4 : 3);
      if (rest[next] != '"' || !pack(rest.substr(1, digits))) break;
      rest.remove_prefix(next);
    }
    bytes_.src_ = rest.data();
  }

  // A list that is short, or holds anything else, stays a list of strings.
  void stop_packing() {
    for (const u64 word : words_) open_.back()->push_back(hex(word_, word));
    words_.clear();
    packing_ = false;
  }

  Tree& next_place() {
    stop_packing();
    if (open_.empty()) return root;
    return open_.back()->is_array() ? open_.back()->emplace_back() : (*open_.back())[member_];
  }

  bool add(Tree value) {
    next_place() = std::move(value);
    return true;
  }

  // Printing or copying a deep tree would overflow the stack.
  bool open(Tree empty) {
    open_.push_back(&(next_place() = std::move(empty)));
    return open_.size() <= kMaxJsonDepth ||
           refuse(fmt::format("nests deeper than the limit of {}", kMaxJsonDepth));
  }

  bool close() {
    stop_packing();
    open_.pop_back();
    return true;
  }

  JsonSource source_;
  rapidjson::MemoryStream& bytes_;
  std::vector<Tree*> open_;
  std::string member_;
  bool packing_ = false;
  DType word_ = DType::u8;
  std::vector<u64> words_;
};

}  // namespace

nlohmann::json read_json(std::string_view text, size_t& position, bool whole, JsonSource source,
                         const std::string& origin) {
  using namespace rapidjson;
  constexpr unsigned kStrict =
      kParseValidateEncodingFlag | kParseNumbersAsStringsFlag | kParseStopWhenDoneFlag;
  MemoryStream bytes(text.data(), text.size());
  bytes.src_ += position;
  EncodedInputStream<UTF8<>, MemoryStream> stream(bytes);
  TreeBuilder builder(source, bytes);
  const ParseResult result = source == JsonSource::message
                                 ? Reader().Parse<kStrict>(stream, builder)
                                 : Reader().Parse<kStrict | kParseCommentsFlag>(stream, builder);
  const auto refuse = [&](const std::string& why, size_t at) {
    const std::string_view rest = text.substr(std::min(at, text.size()));
    throw InputError(fmt::format(
        "{} is not JSON: {} {}", origin, why,
        rest.empty() ? "It ends too soon."
                     : fmt::format("See line {}, at \"{}\"",
                                   1 + std::count(text.begin(), text.begin() + at, '\n'),
                                   excerpt(rest.substr(0, rest.find('\n')), 30))));
  };
  if (!builder.problem.empty()) throw InputError(origin + " " + builder.problem);
  position = stream.Tell();
  // The parser takes a zero byte for the end of the text.
  if (position < text.size() && text[position] == '\0') refuse("It holds a zero byte.", position);
  if (result.Code() == kParseErrorDocumentEmpty && !whole)
    return nlohmann::json::value_t::discarded;
  if (result.Code() == kParseErrorStringInvalidEncoding)
    refuse("A string is not UTF-8.", result.Offset());
  if (result.IsError()) refuse(GetParseError_En(result.Code()), result.Offset());
  if (size_t end = position;
      whole && end < text.size() && !read_json(text, end, false, source, origin).is_discarded())
    refuse("More follows its one value.", position);
  return std::move(builder.root);
}

}  // namespace conform
