#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>

#include "reports/grid.hpp"
#include "reports/reports.hpp"
#include "reports/summary.hpp"

namespace conform {
namespace {

constexpr size_t kCausesInFull = 5;

std::string painted(bool colour, bool good, const std::string& text) {
  const auto style = fg(good ? fmt::terminal_color::green : fmt::terminal_color::red);
  return colour ? fmt::format(style, "{}", text) : text;
}

std::string console_word(const Cell& cell) { return style_of(mark_of(cell)).word; }

std::string console_operations(const RunResult& run, bool colour) {
  const Grid grid = operation_grid(run);
  if (grid.rows.empty()) return "";
  std::vector<std::string> lines{""};
  size_t width = 0;
  for (const Grid::Row& row : grid.rows) {
    lines.push_back(row.title);
    width = std::max(width, row.title.size());
  }
  for (std::string& line : lines) line = fmt::format("  {:<{}}", line, width);
  for (size_t column = 0; column < grid.columns.size(); ++column) {
    width = grid.columns[column].size();
    for (const Grid::Row& row : grid.rows)
      width = std::max(width, console_word(row.cells[column]).size());
    lines.front() += fmt::format("  {:<{}}", grid.columns[column], width);
    for (size_t i = 0; i < grid.rows.size(); ++i) {
      const Cell& cell = grid.rows[i].cells[column];
      const std::string word = console_word(cell);
      const Mark mark = mark_of(cell);
      const bool is_judged = mark == Mark::passed || mark == Mark::failed;
      lines[i + 1] += "  " + painted(colour && is_judged, mark == Mark::passed, word) +
                      std::string(width - word.size(), ' ');
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  const std::string features = features_line(run);
  return text + (features.empty() ? "\n" : "\n  " + features + "\n\n");
}

std::string console_families(const RunResult& run, bool colour) {
  std::vector<OutcomeCounts> families;
  for (const CaseResult& result : run.cases) {
    if (is_unlisted(run, result)) continue;
    const std::string family = printable(family_of(result.rule));
    if (families.empty() || families.back().name != family) families.push_back({family});
    families.back().add(result);
  }
  std::string text;
  for (const OutcomeCounts& family : families) {
    const std::string mark = family.failed > 0 ? painted(colour, false, "FAIL")
                             : family.passed > 0 && family.not_run == 0
                                 ? painted(colour, true, "ok  ")
                                 : "-   ";
    text += fmt::format("  {}  {:<19} {}\n", mark, family.name, family.text());
  }
  return text.empty() ? text : text + "\n";
}

}  // namespace

std::string console_report(const RunResult& run, bool colour) {
  if (run.verdict == Verdict::unavailable) return verdict_line(run) + "\n";

  std::string text =
      subject_line(run) + "\n\n" + console_operations(run, colour) + console_families(run, colour);
  for (size_t i = 0; i < run.causes.size(); ++i) {
    const Cause& cause = run.causes[i];
    text += fmt::format("{} {}\n", painted(colour, false, fmt::format("Cause {}:", i + 1)),
                        cause_line(cause));
    if (i >= kCausesInFull) {
      text += fmt::format("  {}, such as {}\n\n", cause_extent(cause),
                          printable(run.cases[cause.cases.front()].id));
      continue;
    }
    text += fmt::format("  {}. The smallest:\n{}\n", cause_extent(cause),
                        details_text(details_of(run, cause), "    "));
  }

  for (const std::string& remark : remarks_of(run)) text += remark + "\n";
  text += totals_line(run) + "\n";
  return text + painted(colour, run.verdict != Verdict::failed, verdict_line(run)) + "\n";
}

}  // namespace conform
