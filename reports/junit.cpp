// JUnit XML, in the subset that Jenkins, GitLab and GitHub's reporters all read.
#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "reports/reports.hpp"
#include "reports/summary.hpp"

namespace conform {
namespace {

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

pugi::xml_node add_case(pugi::xml_node suite, const std::string& rule, const std::string& id,
                        double seconds) {
  pugi::xml_node node = suite.append_child("testcase");
  // Jenkins reads what is before the last dot as a package.
  std::string classname = printable(rule);
  std::replace(classname.begin(), classname.end(), '/', '.');
  set(node, "classname", classname);
  set(node, "name", printable(id));
  set(node, "time", fmt::format("{:.3f}", seconds));
  return node;
}

void add_result(pugi::xml_node suite, const RunResult& run, const CaseResult& result) {
  pugi::xml_node node = add_case(suite, result.rule, result.id, result.seconds);
  if (is_failure(result.outcome)) {
    pugi::xml_node problem =
        node.append_child(result.outcome == Outcome::fail ? "failure" : "error");
    const std::string diagnosis = printable(result.failure->diagnosis);
    set(problem, "type", name(result.outcome));
    set(problem, "message", diagnosis);
    // GitLab shows the body and not the message.
    problem.text() = (diagnosis + "\n" + details_text(details_of(run, result), "")).c_str();
  } else if (result.outcome != Outcome::pass) {
    const std::string prefix =
        result.outcome == Outcome::skipped ? "" : name(result.outcome) + ": ";
    set(node.append_child("skipped"), "message", prefix + printable(result.reason));
  }
}

}  // namespace

std::string junit_report(const RunResult& run) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set(declaration, "version", "1.0");
  set(declaration, "encoding", "UTF-8");
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "conform: " + subject_line(run));

  for (const Tally& family : families_of(run)) {
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", family.name);
    double seconds = 0;
    for (const CaseResult& result : run.cases) {
      if (printable(family_of(result.rule)) != family.name) continue;
      add_result(suite, run, result);
      seconds += result.seconds;
    }
    set_totals(suite, seconds);
    std::string remarks = verdict_line(run) + "\n";
    for (const std::string& remark : remarks_of(run)) remarks += remark + "\n";
    if (suite == root.first_child()) suite.append_child("system-out").text() = remarks.c_str();
  }

  // A gate that did not pass must not look green just because no single case failed.
  if (run.failures() == 0 &&
      (run.verdict == Verdict::failed || run.verdict == Verdict::unavailable)) {
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", "run");
    pugi::xml_node error = add_case(suite, "run/verdict", "verdict", 0).append_child("error");
    set(error, "message", verdict_line(run));
    error.text() =
        fmt::format("{}\n{}", verdict_line(run), fmt::join(remarks_of(run), "\n")).c_str();
    set_totals(suite, 0);
  }
  set_totals(root, run.seconds);
  // Jenkins's schema has no such attribute on the root.
  root.remove_attribute("skipped");

  std::ostringstream out;
  document.save(out, "  ");
  return out.str();
}

}  // namespace conform
