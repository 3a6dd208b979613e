#include <regex>

#include "catch.hpp"
#include "conformance/results/spec_numbers.hpp"
#include "conformance/tools/selftest.hpp"

namespace conform {
namespace {

using Links = std::set<std::pair<std::string, std::string>>;

// Each numbered rule of docs/spec/, with the gate rules that its last paragraph names.
Links links_in_spec() {
  Links links;
  const std::regex heading(R"(^### ([A-Z]{3}-\d+) )");
  const std::regex quoted("`([^`]+)`");
  std::set<std::string> numbers;
  for (const auto& page : std::filesystem::directory_iterator(CONFORM_SOURCE_DIR "/docs/spec")) {
    const std::string text = read_file(page.path());
    for (size_t at = 0; (at = text.find("\n### ", at)) != std::string::npos;) {
      ++at;
      const std::string section = text.substr(at, text.find("\n#", at) - at);
      std::smatch match;
      if (!std::regex_search(section, match, heading)) continue;
      const std::string number = match[1];
      INFO(number);
      CHECK(numbers.insert(number).second);
      const size_t tested = section.find("\nTested by:");
      CHECK((tested == std::string::npos) != (section.find("\nNot tested:") == std::string::npos));
      std::string list = tested == std::string::npos ? "" : section.substr(tested);
      for (; std::regex_search(list, match, quoted); list = match.suffix())
        links.insert({number, match[1]});
    }
  }
  return links;
}

std::vector<Suite> every_suite() {
  std::vector<Suite> suites;
  for (const Profile& profile : oracle_profiles()) {
    suites.push_back(
        {profile, all_cases(profile, load_golden(CONFORM_SOURCE_DIR "/vectors/data", profile))});
  }
  for (const Batching batching : {Batching::vmap, Batching::equal_rank}) {
    const Profile laws = laws_profile({.batching = batching});
    suites.push_back({laws, all_cases(laws, {})});
  }
  return suites;
}

}  // namespace

TEST_CASE("the specification and the registry name each other exactly") {
  Links declared;
  for (const Rule& rule : all_rules()) {
    INFO(rule.id);
    CHECK_FALSE(rule.spec.empty());
    for (const std::string& number : rule.spec) declared.insert({number, rule.id});
  }
  const Links written = links_in_spec();
  std::vector<Links::value_type> unmatched;
  std::set_symmetric_difference(declared.begin(), declared.end(), written.begin(), written.end(),
                                std::back_inserter(unmatched));
  for (const auto& [number, rule] : unmatched)
    FAIL_CHECK(number << " and " << rule << " are linked on one side only");
  CHECK(written.size() > all_rules().size());
}

TEST_CASE("a wrong value is given the numbers of its own profile, operation and layer") {
  const auto numbers_for = [](const std::string& profile, Feature feature, const Cause& cause) {
    RunResult run;
    run.profile = profile;
    run.rules.push_back({"rule", "", find_rule("known-answers/parameters")->spec});
    CaseResult failed{.rule = "rule"};
    failed.failure = Failure{.symptom = Symptom::wrong_values, .kind = {feature}};
    return spec_numbers(run, failed, &cause);
  };
  const Links written = links_in_spec();
  for (const Profile& profile : oracle_profiles()) {
    for (const Feature feature : profile.features) {
      INFO(profile.name << " " << name(feature));
      const auto numbers = numbers_for(profile.name, feature, {});
      CHECK(numbers.size() <= 6);
      for (const std::string& number : numbers)
        CHECK(std::ranges::count(written, number, &Links::value_type::first) > 0);
    }
  }
  CHECK(numbers_for("jax-philox4x32", {Op::randint, DType::u8}, {.layer = Layer::block}) ==
        std::vector<std::string>{"BLK-1", "JAX-10"});
}

TEST_CASE("case ids are unique and plain, and every golden vector is a case") {
  for (const auto& [profile, cases] : every_suite()) {
    INFO(profile.name);
    std::set<std::string> ids;
    size_t golden = 0;
    for (const Case& one : cases) {
      if (!ids.insert(one.id).second) FAIL_CHECK("twice: " << one.id);
      if (!one.id.starts_with(one.rule->id + "/") ||
          one.id.find_first_of("*?[\\ ") != std::string::npos)
        FAIL_CHECK("odd: " << one.id);
      golden += one.id.find("/golden/") != std::string::npos ? 1 : 0;
    }
    if (profile.has_oracle())
      CHECK(golden == load_golden(CONFORM_SOURCE_DIR "/vectors/data", profile).vectors.size());
  }
}

TEST_CASE("the guide's table of fault kinds against rules is the mutants' own") {
  const std::string guide = read_file(CONFORM_SOURCE_DIR "/docs/faults.md");
  std::map<FaultKind, std::set<std::string>> rules;
  std::set<std::string> names;
  for (const Mutant& mutant : all_mutants()) {
    INFO(mutant.name);
    CHECK(names.insert(mutant.name).second);
    REQUIRE(find_rule(mutant.rule) != nullptr);
    CHECK_FALSE(mutant.expected_cause().empty());
    rules[mutant.kind].insert(mutant.rule);
  }
  CHECK(rules.size() == static_cast<size_t>(FaultKind::validation) + 1);
  for (const auto& [kind, ids] : rules) {
    std::string row = "| " + name(kind) + " | ";
    for (const std::string& id : ids) row += "`" + id + (id == *ids.rbegin() ? "` |" : "`, ");
    INFO(row);
    CHECK(guide.find(row) != std::string::npos);
  }
}

}  // namespace conform
