// Nearly every change to random bytes stops at the JSON parser. Most of ours swap whole values, and
// so reach the readers behind it.
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(std::uint8_t* data, size_t size, size_t max_size);

namespace conform::fuzz {
namespace {

// What each kind of value is replaced with: the ends of ranges, and names that pick other paths.
const std::vector<std::string_view> kEdgeNumbers{
    "0",     "1",          "-1",         "2",          "3",     "64",     "65",
    "65536", "2147483648", "4294967295", "4294967296", "1e308", "-1e308", "9007199254740991"};
const std::vector<std::string_view> kEdgeStrings{
    R"("")",        R"("\u0000")",  R"("-1")",
    R"("f16")",     R"("f64")",     R"("u32")",
    R"("i64")",     R"("key")",     R"("split")",
    R"("bits")",    R"("randint")", R"("bernoulli")",
    R"("laws")",    R"("crash")",   R"("jax-threefry2x32-legacy")",
    R"("skipped")", R"("normal")",  R"("18446744073709551615")"};
const std::vector<std::string_view> kEdgeOthers{
    "null", "true", "{}", "[]", "[0]", "[2]", "[3]", "[0,2]", "[4294967296,4294967296]", "[[]]"};

// Every value in the text, nested ones too, but no member's name.
std::vector<std::string_view> json_values(std::string_view text) {
  std::vector<std::string_view> values;
  std::vector<size_t> open;
  for (size_t at = 0; at < text.size(); ++at) {
    size_t start = at;
    if (text[at] == '{' || text[at] == '[') {
      open.push_back(at);
      continue;
    }
    if ((text[at] == '}' || text[at] == ']') && !open.empty()) {
      start = open.back();
      open.pop_back();
    } else if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      if (at + 1 < text.size() && text[at + 1] == ':') continue;
    } else if (text[at] == '-' || ('0' <= text[at] && text[at] <= '9')) {
      at = std::min(text.find_first_not_of("0123456789+-.e", at), text.size()) - 1;
    } else {
      continue;
    }
    values.push_back(text.substr(start, at + 1 - start));
  }
  return values;
}

std::string with_a_value_changed(std::string_view text, std::minstd_rand& random) {
  const auto values = json_values(text);
  if (values.empty()) return std::string(text);
  const auto pick = [&](const auto& list) { return std::string(list[random() % list.size()]); };
  const std::string_view old = values[random() % values.size()];
  const bool nests = old.front() == '[' || old.front() == '{';
  const auto& edges = nests ? kEdgeOthers : old.front() == '"' ? kEdgeStrings : kEdgeNumbers;
  const std::array choices{pick(edges), pick(edges), pick(values),
                           std::string(old) + "," + std::string(old)};
  return std::string(text).replace(old.data() - text.data(), old.size(), pick(choices));
}

}  // namespace
}  // namespace conform::fuzz

extern "C" size_t LLVMFuzzerCustomMutator(std::uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 4 != 0) {
    auto* text = reinterpret_cast<char*>(data);
    const std::string changed = conform::fuzz::with_a_value_changed({text, size}, random);
    if (changed.size() <= max_size) return changed.copy(text, changed.size());
  }
  return LLVMFuzzerMutate(data, size, max_size);
}
