// GitHub-flavoured Markdown, for a CI summary.
#include <fmt/format.h>

#include <cmath>

#include "reports/grid.hpp"
#include "reports/pictures.hpp"
#include "reports/reports.hpp"

namespace conform {
namespace {

// GitHub drops a step's summary of more than 1 MiB. This leaves room for four reports in one.
constexpr size_t kMostMarkdownBytes = 250'000;
constexpr size_t kLongestMarkdownLine = 2000;
constexpr size_t kMarkdownCauses = 20;
constexpr size_t kMarkdownRemarks = 40;

std::string clipped(std::string_view text) {
  return printable(excerpt(text, kLongestMarkdownLine));
}

// Text that renders as itself: no markup, link, mention or emoji comes of it.
std::string markdown_text(std::string_view raw) {
  const std::string text = clipped(raw.substr(std::min(raw.find_first_not_of(' '), raw.size())));
  // Only here can "-", "+" or "1." begin a list.
  const size_t marker = text.find_first_not_of("0123456789");
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto among = [&](std::string_view set) { return set.find(text[i]) != set.npos; };
    const bool inside_word = i + 1 < text.size() && text[i + 1] != ' ';
    const bool after_www = i >= 3 && text.compare(i - 3, 3, "www") == 0;
    if (among("\\`*_[]<>&|~$#") || (i == marker && among("-+.)")) || (among(".") && after_www))
      escaped += '\\';
    escaped += text[i];
    // GitHub looks for these after it has undone backslashes, but not across a comment.
    if (among("@:#") && inside_word) escaped += "<!---->";
  }
  return escaped;
}

// The fence is longer than any run of backticks inside, so nothing inside can close it.
std::string fenced(const std::string& lines) {
  size_t longest = 2;
  size_t run = 0;
  for (const char character : lines) {
    run = character == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("{0}text\n{1}{0}\n\n", std::string(longest + 1, '`'), lines);
}

std::string markdown_table(const char* corner, const Grid& grid) {
  std::string text = fmt::format("| {} | {} |\n|---|", corner, fmt::join(grid.columns, " | "));
  for (size_t i = 0; i < grid.columns.size(); ++i) text += "--:|";
  for (const Grid::Row& row : grid.rows) {
    text += "\n| " + markdown_text(row.title) + " |";
    for (const Cell& cell : row.cells) {
      text +=
          fmt::format(" {0}{1}{0} |", mark_of(cell) == Mark::failed ? "**" : "", cell_text(cell));
    }
  }
  return text + "\n\n";
}

std::string markdown_operations(const RunResult& run) {
  const Grid grid = operation_grid(run);
  if (grid.rows.empty()) return "";
  const std::string features = features_line(run);
  return fmt::format("{}{}{}\n\n", markdown_table("Operation", grid),
                     features.empty() ? "" : features + ". ", kGridLegend);
}

std::string markdown_head(const RunResult& run) {
  const std::map<Verdict, const char*> signs{{Verdict::conformant, "✅"},
                                             {Verdict::partial, "🟡"},
                                             {Verdict::failed, "❌"},
                                             {Verdict::unavailable, "⚪"}};
  std::string text =
      fmt::format("## {} {}\n\n{}\n\n", signs.at(run.verdict), markdown_text(verdict_line(run)),
                  markdown_text(subject_line(run)));
  if (run.verdict == Verdict::unavailable) return text;
  return text + totals_line(run) + "\n\n" + markdown_operations(run);
}

std::string markdown_remarks(const RunResult& run) {
  const auto remarks = remarks_of(run);
  std::string text;
  for (size_t i = 0; i < std::min(remarks.size(), kMarkdownRemarks); ++i)
    text += "- " + markdown_text(remarks[i]) + "\n";
  if (remarks.size() > kMarkdownRemarks) {
    text += fmt::format("- and {}, in the JSON and HTML reports\n",
                        counted(remarks.size() - kMarkdownRemarks, "more remark"));
  }
  return text.empty() ? text : text + "\n";
}

std::string markdown_strips(const std::vector<Strip>& strips) {
  if (strips.empty()) return "";
  std::string lines;
  for (const Strip& strip : strips) {
    lines += fmt::format("{}: {} wrong\n", clipped(strip.id), strip.extent);
    for (size_t cell = 0; cell < kMapCells; ++cell) {
      const int level = strip.levels[cell * strip.levels.size() / kMapCells];
      lines += level == 0 ? "·" : level < kAllWrong ? "▒" : "█";
    }
    lines += "\n";
  }
  return "Where in the output the wrong values lie (`·` none, `▒` some, `█` all or nearly):\n\n" +
         fenced(lines);
}

std::string markdown_cause(const RunResult& run, size_t index) {
  const Cause& cause = run.causes[index];
  auto details = details_of(run, cause);
  for (Detail& detail : details) detail.text = clipped(detail.text);
  return fmt::format("### Cause {}: {}\n\n{}. The smallest:\n\n{}{}", index + 1,
                     markdown_text(cause_line(cause)), cause_extent(cause),
                     fenced(details_text(details, "")), markdown_strips(strips_of(run, cause)));
}

std::string markdown_rules(const RunResult& run) {
  const Grid grid = rule_grid(run);
  if (grid.rows.empty()) return "";
  return fmt::format("<details>\n<summary>Rules by dtype</summary>\n\n{}</details>\n\n",
                     markdown_table("Rule", grid));
}

std::string markdown_normals(const RunResult& run) {
  constexpr std::array kBars{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string rows;
  for (const NormalErrors& errors : normal_errors_of(run)) {
    const auto bins = bins_of(errors);
    std::string bars;
    for (size_t bin = 0; bin < NormalErrors::kBins; ++bin)
      bars += kBars[static_cast<size_t>(std::ceil(8 * bar_height(errors, bins[bin])))];
    rows += fmt::format("| {} | `{}` | {} | {:.3g} |\n", name(errors.dtype), bars,
                        grouped(bins.back()), errors.worst);
  }
  if (rows.empty()) return "";
  return fmt::format(
      "### Normal error, as a share of the {} bound\n\n"
      "| dtype | Values from 0 to 1 (log scale) | Beyond the bound | Worst |\n"
      "|---|---|--:|--:|\n{}\n",
      name(run.backend.normal), rows);
}

}  // namespace

std::string markdown_report(const RunResult& run) {
  std::string text = markdown_head(run);
  // Sections go in whole or not at all, so that no fence or table is left open.
  const auto add = [&text](const std::string& section, size_t kept_free = 0) {
    const bool fits = text.size() + section.size() + kept_free <= kMostMarkdownBytes;
    if (fits) text += section;
    return fits;
  };
  const auto left_out = [](const std::string& what) {
    return "Left out for size, and in the JSON and HTML reports: " + what + ".\n\n";
  };
  if (!add(markdown_remarks(run))) text += left_out("the remarks");

  const std::string tables = markdown_normals(run) + markdown_rules(run);
  const size_t for_tables = std::min(tables.size(), kMostMarkdownBytes / 4);
  size_t shown = 0;
  for (size_t i = 0; i < std::min(run.causes.size(), kMarkdownCauses); ++i)
    shown += add(markdown_cause(run, i), for_tables) ? 1 : 0;
  if (!add(tables)) text += left_out("the tables");
  if (shown < run.causes.size()) text += left_out(counted(run.causes.size() - shown, "cause"));
  return text + markdown_text(verdict_line(run)) + "\n";
}

}  // namespace conform
