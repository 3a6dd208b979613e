// The reports' tables: operations by dtype, and rules by dtype.
#pragma once

#include "reports/summary.hpp"

namespace conform {

struct Cell : OutcomeCounts {
  bool unlisted = false;  // its feature is not in the backend's hello
};

struct Grid {
  struct Row {
    std::string title;
    std::string sentence;     // of a rule
    std::vector<Cell> cells;  // one for each column
  };

  // Those that have a case, out of "any", for cases of no one dtype, and each dtype.
  std::vector<std::string> columns;
  std::vector<Row> rows;
};

// A row for each operation, and "other" for cases that test no one operation.
Grid operation_grid(const RunResult& run);
// A row for each rule, in the order in which they ran. It counts no case that `is_unlisted`.
Grid rule_grid(const RunResult& run);

// Skipped for a feature that the backend does not list. The table of operations shows these, so
// that the counts of rules need not.
bool is_unlisted(const RunResult& run, const CaseResult& result);

// "5 of 27 features passed, 22 not listed by the backend". Empty if no case tests one.
std::string features_line(const RunResult& run);
// "12 passed, 1 failed; 40 values compared in 0.1 s". The verdict's line counts the skips.
std::string totals_line(const RunResult& run);

// What a cell shows. The first that applies to any of its cases stands for them all.
enum class Mark { failed, not_run, known, passed, skipped, unlisted, empty };

Mark mark_of(const Cell& cell);

struct MarkStyle {
  Mark mark;
  const char* word;  // on the console
  const char* sign;  // in Markdown and HTML
  const char* html_class;
  u64 OutcomeCounts::*count = nullptr;  // of the cases that have it
};
const MarkStyle& style_of(Mark mark);

// A sign for the mark, so that colour is never the only clue, and how many cases have it: "✗ 12".
std::string cell_text(const Cell& cell);

inline constexpr std::string_view kGridLegend =
    "✓ passed, ✗ failed, ! known to fail, ? not run, – skipped, ○ not listed by the backend. "
    "“12/40” is 12 of 40 that were not skipped.";

}  // namespace conform
