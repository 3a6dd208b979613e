// The values of flags.
#pragma once

#include <string>
#include <vector>

#include "conform/oracle/profile.hpp"
#include "vectors/encoding/input_error.hpp"
#include "vectors/encoding/suggestion.hpp"

namespace conform::cli {

// A flag's value: decimal, 0x hex, or a power such as 2^36. Throws InputError outside the bounds.
Int parse_integer(const std::string& flag, const std::string& text, Int min, Int max);
double parse_number(const std::string& flag, const std::string& text);
// "2,3" or "2x3".
std::vector<std::string> split_list(const std::string& text, std::string_view separators = ",");
// The items of a flag that may be repeated, and may have commas. Each must be known.
std::vector<std::string> known_items(const std::string& kind, const std::vector<std::string>& lists,
                                     const std::vector<std::string>& known);

// Throws InputError, with a suggestion, if there is none.
template <class Row>
const Row& row_named(const std::string& kind, const std::string& wanted,
                     const std::vector<Row>& rows, std::string Row::*name = &Row::name) {
  std::vector<std::string> names;
  for (const Row& row : rows) {
    if (row.*name == wanted) return row;
    names.push_back(row.*name);
  }
  throw InputError(unknown_name(kind, wanted, names));
}

}  // namespace conform::cli
