#include "conformance/tools/selftest.hpp"

#include "causes_of.hpp"

namespace conform {

TEST_CASE("a rule that no mutant fails is idle, unless the one profile has no mutant for it") {
  const auto idle_among = [](const std::vector<std::string>& rules, size_t suites) {
    Suite suite{torch()};
    for (const std::string& rule : rules)
      suite.cases.push_back({rule + "/empty", find_rule(rule), {}, [](Probe&) {}});
    return selftest(std::vector(suites, suite), {.sample = true}).idle_rules;
  };
  const std::vector<std::string> rules{"known-answers/lengths", "seeds/distinct"};
  CHECK(idle_among(rules, 1) == std::vector{rules[0]});
  CHECK(idle_among(rules, 2) == rules);
}

}  // namespace conform
