#include "reports/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace conform {
namespace {

// Before the dtypes, which are in their own order.
constexpr int kAnyColumn = -1;

using CellsByColumn = std::map<int, Cell>;

int column_of(const std::optional<Feature>& feature) {
  return !feature || gives_keys(feature->op) ? kAnyColumn : static_cast<int>(feature->dtype);
}

// `cells` has an entry for each of `rows`.
Grid filled_grid(std::vector<Grid::Row> rows, std::vector<CellsByColumn> cells) {
  std::set<int> used;
  for (const CellsByColumn& row : cells) {
    for (const auto& [column, cell] : row) used.insert(column);
  }
  Grid grid{.rows = std::move(rows)};
  for (const int column : used) {
    grid.columns.push_back(column == kAnyColumn ? "any" : name(static_cast<DType>(column)));
    for (size_t i = 0; i < cells.size(); ++i) grid.rows[i].cells.push_back(cells[i][column]);
  }
  return grid;
}

std::map<Feature, Cell> feature_cells(const RunResult& run) {
  std::map<Feature, Cell> cells;
  for (const CaseResult& result : run.cases) {
    if (result.feature) cells[*result.feature].add(result);
  }
  // A backend that did not start has listed nothing.
  for (auto& [feature, cell] : cells)
    cell.unlisted = !run.backend.features.empty() && !run.backend.features.contains(feature);
  return cells;
}

constexpr std::array kMarkStyles{
    MarkStyle{Mark::failed, "FAIL", "✗", "failed", &Cell::failed},
    MarkStyle{Mark::not_run, "?", "?", "not-run", &Cell::not_run},
    MarkStyle{Mark::known, "known", "!", "known", &Cell::known},
    MarkStyle{Mark::passed, "ok", "✓", "passed", &Cell::passed},
    MarkStyle{Mark::skipped, "skip", "–", "skipped", &Cell::skipped},
    MarkStyle{Mark::unlisted, "-", "○", "unlisted"},
    MarkStyle{Mark::empty, "", "", ""},
};

}  // namespace

bool is_unlisted(const RunResult& run, const CaseResult& result) {
  return result.skip == Skip::missing_feature ||
         (result.skip && result.feature && !run.backend.features.contains(*result.feature));
}

Grid operation_grid(const RunResult& run) {
  std::vector<Grid::Row> rows;
  std::vector<CellsByColumn> cells;
  for (const auto& [feature, cell] : feature_cells(run)) {
    if (rows.empty() || rows.back().title != name(feature.op)) {
      rows.push_back({name(feature.op)});
      cells.emplace_back();
    }
    cells.back()[column_of(feature)] = cell;
  }
  Cell other;
  for (const CaseResult& result : run.cases) {
    if (!result.feature && !is_unlisted(run, result)) other.add(result);
  }
  if (mark_of(other) != Mark::empty) {
    rows.push_back({"other"});
    cells.push_back({{kAnyColumn, other}});
  }
  return filled_grid(std::move(rows), std::move(cells));
}

Grid rule_grid(const RunResult& run) {
  std::map<std::string, std::string> sentences;
  for (const RuleText& rule : run.rules) sentences[rule.id] = rule.sentence;
  std::vector<Grid::Row> rows;
  std::vector<CellsByColumn> cells;
  std::map<std::string, size_t> places;
  for (const CaseResult& result : run.cases) {
    if (is_unlisted(run, result)) continue;
    const auto [place, is_new] = places.emplace(result.rule, rows.size());
    if (is_new) {
      rows.push_back({printable(result.rule), printable(sentences[result.rule])});
      cells.emplace_back();
    }
    cells[place->second][column_of(result.feature)].add(result);
  }
  return filled_grid(std::move(rows), std::move(cells));
}

std::string features_line(const RunResult& run) {
  const auto cells = feature_cells(run);
  if (cells.empty()) return "";
  std::map<Mark, u64> counts;
  for (const auto& [feature, cell] : cells) ++counts[mark_of(cell)];
  std::string text =
      fmt::format("{} of {} passed", counts[Mark::passed], counted(cells.size(), "feature"));
  for (const auto& [mark, what] : {std::pair(Mark::failed, "failed"),
                                   {Mark::known, "known to fail"},
                                   {Mark::not_run, "not run to the end"},
                                   {Mark::skipped, "skipped"},
                                   {Mark::unlisted, "not listed by the backend"}}) {
    if (counts[mark] > 0) text += fmt::format(", {} {}", counts[mark], what);
  }
  return text;
}

std::string totals_line(const RunResult& run) {
  OutcomeCounts total = total_of(run);
  if (total.skipped < run.cases.size()) total.skipped = 0;
  return fmt::format("{}; {} compared in {:.1f} s", total.text(), counted(total.compared, "value"),
                     run.seconds);
}

const MarkStyle& style_of(Mark mark) {
  return *std::ranges::find(kMarkStyles, mark, &MarkStyle::mark);
}

Mark mark_of(const Cell& cell) {
  for (const MarkStyle& style : kMarkStyles) {
    if (style.count == nullptr || cell.*style.count == 0) continue;
    // To lack a required feature is a failure.
    return cell.unlisted && cell.failed + cell.known == 0 ? Mark::unlisted : style.mark;
  }
  return Mark::empty;
}

std::string cell_text(const Cell& cell) {
  const MarkStyle& style = style_of(mark_of(cell));
  if (style.count == nullptr) return style.sign;
  const u64 marked = cell.*style.count;
  // Skips are no part of the whole, or a port that passes would seem to pass in part.
  const u64 all = cell.passed + cell.failed + cell.known + cell.not_run;
  // The space does not break, which keeps a narrow column to one line.
  const std::string text = fmt::format("{}\u00a0{}", style.sign, marked);
  return marked >= all ? text : fmt::format("{}/{}", text, all);
}

}  // namespace conform
