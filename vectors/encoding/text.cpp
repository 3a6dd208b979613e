#include "vectors/encoding/text.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>

namespace conform {
namespace {

bool is_shown(u32 point) {
  const bool control = point < 0x20 || (0x7f <= point && point < 0xa0);
  const bool reorders =
      (0x2028 <= point && point <= 0x202e) || (0x2066 <= point && point <= 0x2069);
  // What the decoder gives for stray bytes is past the last code point.
  const bool no_character = point == 0xfffe || point == 0xffff || point > 0x10ffff;
  return !control && !reorders && !no_character;
}

// The length of the character that `text` begins with; 0 if it is not one to show.
size_t shown_length(std::string_view text) {
  auto end = text.begin();
  const u32 point = boost::locale::utf::utf_traits<char>::decode(end, text.end());
  return is_shown(point) ? end - text.begin() : 0;
}

// CI runners obey "::" as the first thing on a line, after any kind of space, and the others
// anywhere.
bool starts_ci_command(std::string_view text, bool first_on_line) {
  return (first_on_line && text.starts_with("::")) || text.starts_with("##[") ||
         text.starts_with("##vso[") || text.starts_with("##teamcity[");
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<u8>(c)) != 0 ||
           std::string_view("_-+./:,@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  // Only the value of --flag=value needs quotes.
  const size_t equals = word.find('=');
  if (word.starts_with("--") && equals != std::string::npos &&
      std::all_of(word.begin(), word.begin() + equals, is_plain)) {
    return word.substr(0, equals + 1) + shell_word(word.substr(equals + 1));
  }
  // $'...' spells out what a terminal must not receive.
  const bool spelt_out = printable(word) != word;
  std::string quoted = spelt_out ? "$'" : "'";
  for (const char character : word) {
    if (spelt_out &&
        (character < ' ' || character > '~' || character == '\\' || character == '\'')) {
      quoted += fmt::format("\\{:03o}", static_cast<u8>(character));
    } else {
      quoted += character == '\'' ? "'\\''" : std::string(1, character);
    }
  }
  return quoted + "'";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (bool first_on_line = true; !text.empty();) {
    const size_t length = starts_ci_command(text, first_on_line) ? 0 : shown_length(text);
    first_on_line &= std::isgraph(static_cast<u8>(text[0])) == 0;
    if (length > 0) {
      shown += text.substr(0, length);
    } else {
      shown += text[0] == '\n' ? "\\n" : fmt::format("\\x{:02x}", static_cast<u8>(text[0]));
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::vector<std::string> printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(printable(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::transform(words.begin(), words.end(), quoted.begin(), shell_word);
  return fmt::format("{}", fmt::join(quoted, " "));
}

std::string excerpt(std::string_view text, size_t limit) {
  return text.size() <= limit ? std::string(text) : std::string(text.substr(0, limit)) + "...";
}

std::string grouped(u64 number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string amount_text(Int number) {
  if (number < 0) return "-" + amount_text(-number);
  for (int exponent = 20; exponent <= 64; ++exponent) {
    std::string power = "2^" + std::to_string(exponent);
    if (number == pow2(exponent)) return power;
    if (number == pow2(exponent) + 1) return power + " + 1";
    if (number == pow2(exponent) - 1) return power + " - 1";
  }
  return grouped(static_cast<u64>(number));
}

std::string bits_text(u64 mask) {
  std::vector<std::string> runs;
  while (mask != 0) {
    const int first = std::countr_zero(mask);
    const int count = std::countr_one(mask >> first);
    runs.push_back(count == 1 ? std::to_string(first)
                              : fmt::format("{} to {}", first, first + count - 1));
    mask &= ~low_bits(UINT64_MAX, first + count);
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

std::string counted(u64 number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

}  // namespace conform
