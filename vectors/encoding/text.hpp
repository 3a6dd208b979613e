// Text from a backend or a user stays text, wherever it is shown.
#pragma once

#include <string>
#include <vector>

#include "conform/oracle/dtype.hpp"

namespace conform {

// Valid UTF-8 on one line: control characters, direction overrides and stray bytes become
// escapes such as \x1b. So does the start of a command to a CI system, such as `::error::`. What is
// left is safe on a terminal and in a CI log, and allowed in XML.
std::string printable(std::string_view text);
// The same for each line.
std::vector<std::string> printable_lines(std::string_view text);

// A POSIX shell reads the result back as these very words.
std::string shell_command(const std::vector<std::string>& words);

// At most `limit` bytes of foreign text, for quoting in a message.
std::string excerpt(std::string_view text, size_t limit = 80);

// "12,345"
std::string grouped(u64 number);
// "2^32", "65,537"
std::string amount_text(Int number);
// Those that are set: "3, 8 to 15"
std::string bits_text(u64 mask);
// "1 case", "2 cases"
std::string counted(u64 number, std::string_view noun);

}  // namespace conform
