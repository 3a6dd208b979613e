#include "harness/cli/flags/requirements.hpp"

#include "conformance/results/verdict.hpp"

namespace conform::cli {

void add_require_flag(Command& command, std::vector<std::string>& lists) {
  command.option(
      "--require", lists,
      "Fail without these: conformant, features such as uniform-f64, traits such as views");
}

std::vector<std::string> parse_requirements(const std::vector<std::string>& lists) {
  return known_items("requirement", lists, requirement_names());
}

}  // namespace conform::cli
