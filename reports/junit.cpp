// JUnit XML, in the subset that Jenkins, GitLab and GitHub's reporters all read.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <pugixml.hpp>
#include <span>
#include <sstream>

#include "reports/reports.hpp"
#include "reports/summary.hpp"

namespace conform {
namespace {

// GitLab refuses a file of 30 MB. Past this much detail, a failure gets only its diagnosis.
// Escaping can make text five times as long.
constexpr size_t kJunitDetailBytes = 4'000'000;
constexpr size_t kJunitRemarkBytes = 100'000;
constexpr size_t kJunitCausesPerRule = 5;

void set(pugi::xml_node node, const char* attribute, const std::string& value) {
  node.append_attribute(attribute) = value.c_str();
}

// Readers count the elements, so these totals are counted from them too.
void set_totals(pugi::xml_node node, double seconds) {
  for (const auto& [attribute, query] : {std::pair{"tests", ".//testcase"},
                                         {"failures", ".//failure"},
                                         {"errors", ".//error"},
                                         {"skipped", ".//skipped"}}) {
    set(node, attribute, std::to_string(node.select_nodes(query).size()));
  }
  set(node, "time", fmt::format("{:.3f}", seconds));
}

// GitLab keeps one of the cases of a job that have the same names, and Jenkins mixes them. So the
// names say who was tested, and one backend's pass cannot hide another's failure.
pugi::xml_node add_suite(pugi::xml_node root, const RunResult& run, const std::string& family) {
  pugi::xml_node suite = root.append_child("testsuite");
  std::string who = run.profile;
  for (const std::string& part : {run.backend.name, run.backend.device, run.backend.impl,
                                  run.selection.variant.value_or("")}) {
    if (!part.empty()) who += ", " + excerpt(part);
  }
  set(suite, "name", fmt::format("{} ({})", family, printable(who)));
  return suite;
}

// Jenkins reads what is before the last dot as a package.
std::string class_name(const RunResult& run, const std::string& group) {
  std::string backend = run.backend.name.empty() ? "backend" : excerpt(run.backend.name);
  if (!run.backend.impl.empty()) backend += "[" + excerpt(run.backend.impl) + "]";
  std::string text = printable(fmt::format("{}.{}.{}", backend, run.profile, group));
  std::replace(text.begin(), text.end(), '/', '.');
  return text;
}

pugi::xml_node add_test(pugi::xml_node suite, const std::string& in_class, const std::string& id,
                        double seconds) {
  pugi::xml_node node = suite.append_child("testcase");
  set(node, "classname", in_class);
  set(node, "name", printable(id));
  set(node, "time", fmt::format("{:.3f}", seconds));
  return node;
}

// Jenkins shows the message first, and GitLab only the body.
void add_finding(pugi::xml_node node, const char* element, const std::string& message,
                 const std::string& more) {
  pugi::xml_node finding = node.append_child(element);
  set(finding, "message", message);
  finding.text() = (more.empty() ? message : message + "\n" + more).c_str();
}

using RuleResults = std::span<const CaseResult>;

// Splits results where the `part` of their rules' ids changes.
template <class Part>
std::vector<RuleResults> stretches(RuleResults results, const Part& part) {
  std::vector<RuleResults> all;
  for (size_t first = 0, end = 1; end <= results.size(); ++end) {
    if (end < results.size() && part(results[end].rule) == part(results[first].rule)) continue;
    all.push_back(results.subspan(first, end - first));
    first = end;
  }
  return all;
}

double seconds_of(RuleResults results) {
  double seconds = 0;
  for (const CaseResult& result : results) seconds += result.seconds;
  return seconds;
}

void add_skipped(pugi::xml_node node, const CaseResult& result, const std::string& more) {
  const std::string prefix = result.skip ? name(*result.skip) : name(result.outcome);
  add_finding(node, "skipped", prefix + ": " + printable(result.reason), more);
}

// `room` is what is left of kJunitDetailBytes.
void add_failure(pugi::xml_node node, const CaseResult& failed, const std::string& details,
                 size_t& room) {
  const std::string diagnosis = printable(failed.failure->diagnosis);
  add_finding(node, failed.outcome == Outcome::fail ? "failure" : "error",
              room == 0 ? printable(excerpt(diagnosis)) : diagnosis, room == 0 ? "" : details);
  set(node.last_child(), "type", name(failed.outcome));
  room -= std::min(room, 2 * diagnosis.size() + details.size());
}

void add_test_of_each_case(pugi::xml_node suite, const RunResult& run, RuleResults results,
                           size_t& room) {
  for (const CaseResult& result : results) {
    pugi::xml_node node = add_test(suite, class_name(run, result.rule), result.id, result.seconds);
    if (is_failure(result.outcome)) {
      const auto cause = std::ranges::find(
          run.causes, &result, [&](const Cause& one) { return &run.cases[one.cases.front()]; });
      const auto details = [&] {
        return cause == run.causes.end() ? details_of(run, result) : details_of(run, *cause);
      };
      add_failure(node, result, room == 0 ? "" : details_text(details(), ""), room);
    } else if (result.outcome != Outcome::pass) {
      add_skipped(node, result, "");
    }
  }
}

struct CauseInRule {
  const Cause* cause;
  const CaseResult* smallest;  // of its cases in the rule
};

// In the order of the run's causes.
std::vector<CauseInRule> causes_in(const RunResult& run, const std::string& rule) {
  std::vector<CauseInRule> shown;
  for (const Cause& cause : run.causes) {
    const auto found = std::find_if(cause.cases.begin(), cause.cases.end(),
                                    [&](size_t index) { return run.cases[index].rule == rule; });
    if (found != cause.cases.end()) shown.push_back({&cause, &run.cases[*found]});
  }
  return shown;
}

void add_test_of_rule(pugi::xml_node suite, const RunResult& run, RuleResults results,
                      size_t& room) {
  const std::string& rule = results.front().rule;
  pugi::xml_node node =
      add_test(suite, class_name(run, family_of(rule)), rule, seconds_of(results));
  OutcomeCounts counts;
  std::map<Outcome, const CaseResult*> first_with;
  for (const CaseResult& result : results) {
    counts.add(result);
    first_with.emplace(result.outcome, &result);
  }
  std::string text = "of this rule's cases, " + counts.text() + "\n";
  if (const auto causes = causes_in(run, rule); !causes.empty()) {
    const CaseResult& first = *causes.front().smallest;
    for (const auto& [cause, smallest] :
         std::span(causes).first(std::min(causes.size(), kJunitCausesPerRule))) {
      if (smallest != &first) text += "\n" + printable(smallest->failure->diagnosis) + "\n";
      text += details_text(details_of(run, *cause, *smallest), "");
    }
    add_failure(node, first, text, room);
  } else if (counts.not_run > 0) {
    add_skipped(node, *first_with[Outcome::not_run], text);
  } else if (counts.known > 0) {
    add_skipped(node, *first_with[Outcome::known_failure], text);
  } else if (counts.passed == 0) {
    add_skipped(node, results.front(), text);
  } else {
    node.append_child("system-out").text() = text.c_str();
  }
}

// `add_tests` is given the results of one rule at a time.
std::string junit_with(const RunResult& run,
                       void (*add_tests)(pugi::xml_node, const RunResult&, RuleResults, size_t&)) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "conform: " + subject_line(run));

  const std::string verdict = verdict_line(run);
  std::string remarks;
  for (const std::string& remark : remarks_of(run)) {
    if (remarks.size() < kJunitRemarkBytes) remarks += remark + "\n";
  }
  size_t room = kJunitDetailBytes;
  for (const RuleResults family : stretches(run.cases, family_of)) {
    pugi::xml_node suite = add_suite(root, run, printable(family_of(family.front().rule)));
    for (const RuleResults rule : stretches(family, std::identity()))
      add_tests(suite, run, rule, room);
    set_totals(suite, seconds_of(family));
    if (suite == root.first_child())
      suite.append_child("system-out").text() = (remarks + verdict).c_str();
  }

  // A gate that did not pass must not look green just because no single case failed.
  if (!run.run_failures.empty() || (run.failures() == 0 && (run.verdict == Verdict::failed ||
                                                            run.verdict == Verdict::unavailable))) {
    pugi::xml_node suite = add_suite(root, run, "run");
    add_finding(add_test(suite, class_name(run, "run/verdict"), "verdict", 0), "error", verdict,
                remarks);
    set_totals(suite, 0);
  }
  set_totals(root, run.seconds);
  // Jenkins's schema has no such attribute on the root.
  root.remove_attribute("skipped");

  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace

std::string junit_report(const RunResult& run) { return junit_with(run, add_test_of_each_case); }

std::string junit_rules_report(const RunResult& run) { return junit_with(run, add_test_of_rule); }

}  // namespace conform
