#include "harness/cli/flags/values.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "vectors/encoding/field.hpp"

namespace conform::cli {

Int parse_integer(const std::string& flag, const std::string& text, Int min, Int max) {
  std::optional<Int> value = parse_decimal(text);
  if (text.starts_with("0x") || text.starts_with("0X"))
    value = parse_hex(text, DType::u64, Spelling::relaxed);
  if (text.starts_with("2^")) {
    const auto exponent = parse_decimal(text.substr(2));
    if (exponent && 0 <= *exponent && *exponent < 127) value = pow2(static_cast<int>(*exponent));
  }
  if (!value || *value < min || *value > max) {
    throw InputError(fmt::format("{} takes an integer from {} to {}, not \"{}\"", flag,
                                 decimal(min), decimal(max), excerpt(text)));
  }
  return *value;
}

double parse_number(const std::string& flag, const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
    throw InputError(fmt::format("{} takes a finite number, not \"{}\"", flag, excerpt(text)));
  }
  return value;
}

std::vector<std::string> split_list(const std::string& text, std::string_view separators) {
  std::vector<std::string> items(1);
  for (const char character : text) {
    if (separators.find(character) != std::string_view::npos) {
      items.emplace_back();
    } else if (character != ' ') {
      items.back() += character;
    }
  }
  return items;
}

std::vector<std::string> known_items(const std::string& kind, const std::vector<std::string>& lists,
                                     const std::vector<std::string>& known) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const std::string& item : split_list(list)) {
      require_known(kind, item, known);
      if (std::count(items.begin(), items.end(), item) == 0) items.push_back(item);
    }
  }
  return items;
}

}  // namespace conform::cli
