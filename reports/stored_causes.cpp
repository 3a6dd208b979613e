#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "reports/reports.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {

namespace {

// What release 0.1 did not store: the worst case, and the minimal call with its conditions.
void read_experiments(const Field& stored, const RunResult& run, Cause& cause) {
  if (const auto conditions = stored.find("conditions")) cause.conditions = conditions->texts();
  if (const auto minimal = stored.find("minimal")) cause.minimal = minimal->dump();
  for (const size_t index : cause.cases) {
    if (run.cases[index].id == stored.text_or("worst", "")) cause.worst = index;
    const auto& finding = run.cases[index].failure->finding;
    if (!cause.finding && finding && !finding->minimal.empty() &&
        Field::parse(finding->minimal, "a finding", Spelling::relaxed).dump() == cause.minimal)
      cause.finding = finding;
  }
}

}  // namespace

// A report names each cause's smallest case. The others have the cause's text as their diagnosis.
std::vector<Cause> read_stored_causes(const Field& file, const RunResult& run) {
  std::map<std::string, size_t> unplaced;
  for (size_t i = 0; i < run.cases.size(); ++i) {
    if (is_failure(run.cases[i].outcome)) unplaced[run.cases[i].id] = i;
  }
  std::vector<Cause> causes;
  std::map<std::string, size_t> by_text;
  for (const Field& stored : file["causes"].items()) {
    const auto smallest = unplaced.extract(stored["smallest"].text());
    if (!smallest) stored["smallest"].refuse("is no case that failed");
    by_text.emplace(stored["text"].text(), causes.size());
    causes.push_back({.id = stored["id"].text(),
                      .reproduced = stored["reproduced"].flag(),
                      .text = stored["text"].text(),
                      .layer = stored["layer"].choice<Layer>(),
                      .cases = {smallest.mapped()},
                      .worst = smallest.mapped()});
  }
  for (const auto& [id, index] : unplaced) {
    const auto cause = by_text.find(run.cases[index].failure->diagnosis);
    if (cause == by_text.end())
      file["causes"].refuse(fmt::format("has none for the failure of {}", excerpt(id)));
    causes[cause->second].cases.push_back(index);
  }
  const auto size = [&](size_t index) {
    return std::pair(run.cases[index].failure->elements, index);
  };
  const std::vector<Field> stored = file["causes"].items();
  for (size_t i = 0; i < causes.size(); ++i) {
    std::sort(causes[i].cases.begin() + 1, causes[i].cases.end(),
              [&](size_t a, size_t b) { return size(a) < size(b); });
    read_experiments(stored[i], run, causes[i]);
  }
  return causes;
}

}  // namespace conform
