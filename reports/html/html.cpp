// One HTML file that runs no script and loads nothing.
#include <fmt/format.h>

#include "reports/grid.hpp"
#include "reports/html/charts.hpp"
#include "reports/html/style.hpp"
#include "reports/reports.hpp"
#include "vectors/encoding/placeholders.hpp"

namespace conform {
namespace {

constexpr size_t kHtmlCasesPerCause = 200;

// For printable text, in an element or a double-quoted attribute.
std::string html_text(std::string_view text) {
  static const std::map<std::string, std::string> entities{
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};
  return replace_all(text, entities);
}

std::string html_header(const RunResult& run) {
  std::string html =
      fmt::format("<header class=\"{}\">\n<h1>{}</h1>\n<p>{}</p>\n", name(run.verdict),
                  html_text(verdict_line(run)), html_text(subject_line(run)));
  if (run.verdict != Verdict::unavailable)
    html += "<p class=\"note\">" + totals_line(run) + "</p>\n";
  return html + "</header>\n";
}

std::string html_remarks(const RunResult& run) {
  std::string items;
  for (const std::string& remark : remarks_of(run)) items += "<li>" + html_text(remark) + "</li>\n";
  return items.empty() ? "" : "<h2>Remarks</h2>\n<ul class=\"remarks\">\n" + items + "</ul>\n";
}

std::string html_details(const std::vector<Detail>& details) {
  std::string html = "<dl>\n";
  for (const Detail& detail : details) {
    if (!detail.label.empty()) html += "<dt>" + detail.label + "</dt>";
    html += fmt::format("<dd{}>{}</dd>\n", detail.is_command ? " class=\"command\"" : "",
                        html_text(detail.text));
  }
  return html + "</dl>\n";
}

std::string html_strips(const std::vector<Strip>& strips) {
  if (strips.empty()) return "";
  std::string html =
      "<h4>Where the wrong values lie</h4>\n<p class=\"note\">Each bar is one case's output, "
      "from its first element to its last. Red is wrong, and pale red partly wrong.</p>\n"
      "<table class=\"strips\">\n";
  for (const Strip& strip : strips) {
    html += fmt::format("<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td></tr>\n",
                        html_text(strip.id), strip_svg(strip), strip.extent);
  }
  return html + "</table>\n";
}

std::string html_case_list(const RunResult& run, const Cause& cause) {
  if (cause.cases.size() == 1) return "";
  const size_t shown = std::min(cause.cases.size(), kHtmlCasesPerCause);
  std::string html =
      fmt::format("<details><summary>{}</summary>\n<ul class=\"cases\">\n",
                  shown == cause.cases.size()
                      ? "All " + counted(shown, "case")
                      : fmt::format("The {} smallest cases; the JSON report has them all", shown));
  for (size_t i = 0; i < shown; ++i)
    html += "<li>" + html_text(printable(run.cases[cause.cases[i]].id)) + "</li>\n";
  return html + "</ul></details>\n";
}

std::string html_causes(const RunResult& run) {
  std::string html = run.causes.empty() ? "" : "<h2>Failures by cause</h2>\n";
  for (size_t i = 0; i < run.causes.size(); ++i) {
    const Cause& cause = run.causes[i];
    html += fmt::format(
        "<article id=\"cause-{0}\">\n<h3><span>Cause {0}:</span> {1}</h3>\n"
        "<p class=\"note\">{2}</p>\n<h4>{3}</h4>\n{4}{5}{6}</article>\n",
        i + 1, html_text(cause_line(cause)), cause_extent(cause),
        cause.finding ? "The smallest case, and the minimal call" : "The smallest case",
        html_details(details_of(run, cause)), html_strips(strips_of(run, cause)),
        html_case_list(run, cause));
  }
  return html;
}

std::string html_normals(const RunResult& run) {
  std::string figures;
  for (const NormalErrors& errors : normal_errors_of(run)) {
    const u64 beyond = bins_of(errors).back();
    figures += fmt::format(
        "<figure><figcaption title=\"{}\"><b>{}</b>: the worst error is {:.3g} times the bound{}"
        "</figcaption>\n{}</figure>\n",
        html_text(printable(errors.where)), name(errors.dtype), errors.worst,
        beyond == 0 ? "" : "; " + counted(beyond, "value") + " beyond it",
        normal_errors_svg(errors));
  }
  if (figures.empty()) return "";
  return fmt::format(
      "<h2>Normal error against the {} bound</h2>\n<p class=\"note\">How many standard normals "
      "have each error, as a share of that value's own bound.</p>\n"
      "<div class=\"charts\">\n{}</div>\n",
      name(run.backend.normal), figures);
}

std::string html_cell(const Cell& cell) {
  const Mark mark = mark_of(cell);
  if (mark == Mark::empty) return "<td></td>";
  return fmt::format(R"(<td class="{}" title="{}">{}</td>)", style_of(mark).html_class, cell.text(),
                     cell_text(cell));
}

std::string html_column_titles(const Grid& grid) {
  std::string html;
  for (const std::string& column : grid.columns) html += "<th scope=\"col\">" + column + "</th>";
  return html + "</tr>\n";
}

std::string html_operations(const RunResult& run) {
  const Grid grid = operation_grid(run);
  if (grid.rows.empty() || run.verdict == Verdict::unavailable) return "";
  std::string html = fmt::format(
      "<h2>Operations by dtype</h2>\n<div class=\"scroll\"><p>{}</p>\n"
      "<table class=\"grid\"><tbody>\n<tr><td></td>{}",
      features_line(run), html_column_titles(grid));
  for (const Grid::Row& row : grid.rows) {
    html += "<tr><th scope=\"row\">" + row.title + "</th>";
    for (const Cell& cell : row.cells) html += html_cell(cell);
    html += "</tr>\n";
  }
  return html + fmt::format("</tbody></table>\n<p class=\"note\">{}</p></div>\n", kGridLegend);
}

std::string html_rules(const RunResult& run) {
  const Grid grid = rule_grid(run);
  if (grid.rows.empty()) return "";
  std::string html =
      "<h2>Rules by dtype</h2>\n<p class=\"note\">Point at a rule to read it.</p>\n"
      "<div class=\"scroll\"><table class=\"grid\">\n";
  // The table is long, so each family repeats the columns' titles.
  std::optional<std::string> family;
  for (const Grid::Row& row : grid.rows) {
    if (family != family_of(row.title)) {
      if (family) html += "</tbody>\n";
      family = family_of(row.title);
      html += "<tbody><tr><th scope=\"rowgroup\">" + html_text(*family) + "</th>" +
              html_column_titles(grid);
    }
    html +=
        fmt::format(R"(<tr><th scope="row" title="{}: {}">{}</th>)", html_text(row.title),
                    html_text(row.sentence), html_text(row.title.substr(row.title.find('/') + 1)));
    for (const Cell& cell : row.cells) html += html_cell(cell);
    html += "</tr>\n";
  }
  return html + "</tbody>\n</table></div>\n";
}

}  // namespace

std::string html_report(const RunResult& run) {
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}: {}</title>
<style>{}</style>
</head>
<body>
{}<main>
{}{}{}{}{}</main>
<footer><p>Made by conform {}</p>
{}</footer>
</body>
</html>
)",
      name(run.verdict), html_text(subject_line(run)), kHtmlStyle, html_header(run),
      html_operations(run), html_causes(run), html_remarks(run), html_normals(run), html_rules(run),
      html_text(printable(run.suite_version)), html_text(verdict_line(run)));
}

}  // namespace conform
