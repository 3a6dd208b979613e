#include "vectors/encoding/field.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace conform {

struct Field::Document {
  nlohmann::json root;
  std::string origin;
  Spelling spelling;
  JsonSource source;
  std::vector<std::vector<u8>> attachments;
};

Field::Field(std::shared_ptr<Document> document, const nlohmann::json& value, std::string path)
    : document_(std::move(document)), value_(&value), path_(std::move(path)) {}

Field Field::of(nlohmann::json root, std::string origin, Spelling spelling, JsonSource source) {
  const auto document =
      std::make_shared<Document>(Document{std::move(root), std::move(origin), spelling, source});
  return {document, document->root, ""};
}

Field Field::parse(std::string_view text, const std::string& origin, Spelling spelling,
                   JsonSource source) {
  size_t position = 0;
  return of(read_json(text, position, true, source, origin), origin, spelling, source);
}

Field Field::load(const std::filesystem::path& path, size_t max_bytes) {
  const std::string text = read_text(path, max_bytes);
  if (text.find_first_not_of(" \t\r\n") == std::string::npos)
    throw InputError(path.string() + " is empty");
  return parse(text, path.string(), Spelling::relaxed, JsonSource::file);
}

std::vector<Field> Field::load_all(const std::filesystem::path& path) {
  std::string text = read_text(path);
  // A serial console may end its lines with CR alone.
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  std::vector<Field> values;
  for (size_t position = 0, counted = 0, line = 1;;) {
    position = std::min(text.find_first_not_of(" \t\r\n", position), text.size());
    line +=
        std::count(text.begin() + std::exchange(counted, position), text.begin() + position, '\n');
    std::string origin = fmt::format("{}, line {}", path.string(), line);
    nlohmann::json root = read_json(text, position, false, JsonSource::text, origin);
    if (root.is_discarded()) return values;
    values.push_back(of(std::move(root), std::move(origin), Spelling::relaxed, JsonSource::text));
  }
}

void Field::refuse(const std::string& problem) const {
  throw InputError(path_.empty() ? fmt::format("{}: {}", document_->origin, problem)
                                 : fmt::format("{}: {}: {}", document_->origin, path_, problem));
}

void Field::wanted(const std::string& what) const {
  refuse(fmt::format("expected {}, found {}", what, excerpt(dump())));
}

std::string Field::dump() const {
  return value_->dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void Field::attach(std::vector<std::vector<u8>> attachments) const {
  document_->attachments = std::move(attachments);
}

Field Field::called(const std::string& label) const { return {document_, *value_, label}; }

std::optional<Field> Field::find(const std::string& key) const {
  if (!is_object()) wanted("an object");
  const auto member = value_->find(key);
  if (member == value_->end() || member->is_null()) return std::nullopt;
  return Field(document_, *member, path_.empty() ? key : path_ + "." + key);
}

Field Field::operator[](const std::string& key) const {
  auto member = find(key);
  if (!member) refuse(fmt::format("\"{}\" is missing", key));
  return std::move(*member);
}

std::vector<Field> Field::items() const {
  if (!is_list()) wanted("a list");
  std::vector<Field> all;
  all.reserve(value_->size());
  for (const auto& item : *value_) {
    all.push_back({document_, item, fmt::format("{}[{}]", path_, all.size())});
  }
  return all;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  if (!is_object()) wanted("an object");
  std::vector<std::pair<std::string, Field>> all;
  for (const auto& item : value_->items()) {
    if (auto member = find(item.key())) all.emplace_back(item.key(), std::move(*member));
  }
  return all;
}

bool Field::is_text() const { return value_->is_string(); }
bool Field::is_list() const { return value_->is_array(); }
bool Field::is_object() const { return value_->is_object(); }

std::string Field::text() const {
  if (!is_text()) wanted("a string");
  return value_->get<std::string>();
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> all;
  for (const Field& item : items()) all.push_back(item.text());
  return all;
}

bool Field::flag() const {
  if (!value_->is_boolean()) wanted("true or false");
  return value_->get<bool>();
}

double Field::number() const {
  if (!value_->is_number()) wanted("a number");
  return value_->get<double>();
}

Int Field::integer() const {
  if (value_->is_number() && std::abs(number()) >= 0x1p53) {
    refuse(
        fmt::format("{} is a JSON number past 2^53, which may have been rounded; write it as a "
                    "decimal string",
                    dump()));
  }
  if (value_->is_number_integer()) return value_->get<std::int64_t>();
  const auto parsed = is_text() ? parse_decimal(text()) : std::nullopt;
  if (!parsed) wanted("a decimal integer");
  return *parsed;
}

Int Field::integer(Int min, Int max) const {
  const Int value = integer();
  if (value < min || value > max) {
    wanted(fmt::format("an integer from {} to {}", decimal(min), decimal(max)));
  }
  return value;
}

u64 Field::natural() const {
  if (!value_->is_number_unsigned()) wanted("an integer of 0 or more");
  return value_->get<u64>();
}

Shape Field::shape(size_t most_dimensions) const {
  if (is_list() && value_->size() > most_dimensions)
    wanted(fmt::format("at most {} dimensions", most_dimensions));
  Shape dimensions;
  Shape nonzero;
  for (const Field& item : items()) {
    dimensions.push_back(item.natural());
    nonzero.push_back(std::max<u64>(dimensions.back(), 1));
  }
  if (element_count(nonzero) > pow2(48)) wanted("a shape of at most 2^48 elements");
  return dimensions;
}

DType Field::dtype() const {
  const auto parsed = parse_dtype(text());
  if (!parsed) wanted("one of f16, bf16, f32, f64, u8 to u64 and i8 to i64");
  return *parsed;
}

u64 Field::bits(DType dtype) const {
  if (value_->is_number()) {
    refuse(
        fmt::format("{} is a JSON number, which may have been rounded; write the bits of the {} "
                    "as a hex string",
                    dump(), name(dtype)));
  }
  const auto parsed = parse_hex(text(), dtype, document_->spelling);
  if (!parsed) {
    wanted(fmt::format("{} {}hex digits ({})", width(dtype) / 4,
                       document_->spelling == Spelling::protocol ? "lower-case " : "",
                       name(dtype)));
  }
  return *parsed;
}

Array Field::array(DType dtype) const {
  if (value_->is_binary()) {
    const int bits = width(static_cast<DType>(value_->get_binary().subtype()));
    if (bits != width(dtype)) {
      refuse(fmt::format("expected {} hex digits ({}) in each element, found {}", width(dtype) / 4,
                         name(dtype), bits / 4));
    }
    Array flat(dtype, {0});
    flat.bytes = value_->get_binary();
    flat.shape = {flat.size()};
    return flat;
  }
  if (value_->is_number_unsigned() && natural() < document_->attachments.size()) {
    const std::vector<u8>& bytes = document_->attachments[natural()];
    Array flat(dtype, {bytes.size() / byte_size(dtype)});
    std::copy_n(bytes.begin(), flat.bytes.size(), flat.bytes.begin());
    return flat;
  }
  if (!is_list()) wanted("a list of hex strings");
  Array flat(dtype, {value_->size()});
  u64 index = 0;
  for (const auto& item : *value_) {
    const auto* text = item.get_ptr<const std::string*>();
    const auto parsed = text ? parse_hex(*text, dtype, document_->spelling) : std::nullopt;
    // Only a bad element pays for a Field of its own, which words the error.
    flat.set(index, parsed
                        ? *parsed
                        : Field(document_, item, fmt::format("{}[{}]", path_, index)).bits(dtype));
    ++index;
  }
  return flat;
}

Array Field::array(DType dtype, const Shape& shape) const {
  Array shaped = array(dtype);
  if (shaped.size() != element_count(shape)) {
    refuse(fmt::format("expected {} elements, found {}", element_count(shape), shaped.size()));
  }
  shaped.shape = shape;
  return shaped;
}

std::string Field::text_or(const std::string& key, const std::string& fallback) const {
  const auto member = find(key);
  return member ? member->text() : fallback;
}

bool Field::flag_or(const std::string& key, bool fallback) const {
  const auto member = find(key);
  return member ? member->flag() : fallback;
}

void Field::require_version(int newest) const {
  const Field version = (*this)["schema_version"];
  if (version.natural() == 0 || version.natural() > static_cast<u64>(newest)) {
    version.refuse(fmt::format("this conform reads versions up to {}, not {}; use a newer conform",
                               newest, version.natural()));
  }
}

void Field::allow_only(const std::vector<std::string>& keys) const {
  if (document_->source == JsonSource::message) return;
  for (const auto& [key, member] : members()) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) {
      refuse(fmt::format("unknown member \"{}\"; the members here are {}", excerpt(key),
                         fmt::join(keys, ", ")));
    }
  }
}

}  // namespace conform
