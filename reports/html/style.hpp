// The HTML report's style sheet.
#pragma once

#include <string_view>

namespace conform {

inline constexpr std::string_view kHtmlStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1c2128; --faint: #59636e; --line: #d9dee4;
  --good: #17703a; --good-tint: #e2f4e7; --bad: #c0262d; --bad-tint: #fde6e5;
  --warn: #855b00; --warn-tint: #fdf1cd; --plain-tint: #e9ecf0; --bar: #3b6fb6;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111418; --card: #1a1f26; --ink: #e4e8ed; --faint: #9aa4b0; --line: #333b46;
    --good: #6fd08d; --good-tint: #17301f; --bad: #ff8580; --bad-tint: #43201f;
    --warn: #e8c15a; --warn-tint: #3a3013; --plain-tint: #2a313b; --bar: #6ea3ee;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 76rem; margin: 0 auto; padding: 1.5rem 1rem; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
}
h1 { margin: 0 0 .25rem; font-size: 1.6rem; color: var(--tone); }
h2 { margin: 1.6rem 0 .5rem; font-size: 1.15rem; }
h3 { margin: 0; font-size: 1rem; }
h4 { margin: .9rem 0 .3rem; font-size: .9rem; }
p { margin: .2rem 0; }
code, dd, .strips th, .cases { font: 12.5px/1.5 ui-monospace, "DejaVu Sans Mono", monospace; }
header, article, figure, .scroll, .remarks {
  margin: 0 0 .8rem; padding: .9rem 1.1rem; background: var(--card);
  border: 1px solid var(--line); border-radius: 8px;
}
header { border-left: 6px solid var(--tone); }
.remarks { padding-left: 2.2rem; }
.note, footer, dt, summary { color: var(--faint); font-size: 13px; }
summary { margin-top: .6rem; cursor: pointer; }
footer { margin-top: 1.5rem; }

.conformant, .passed { --tone: var(--good); --tint: var(--good-tint); }
.failed { --tone: var(--bad); --tint: var(--bad-tint); }
.partial, .known, .not-run { --tone: var(--warn); --tint: var(--warn-tint); }
.unlisted { --tone: var(--faint); --tint: transparent; }
.unavailable, .skipped { --tone: var(--faint); --tint: var(--plain-tint); }

h3 span { color: var(--bad); }
dl { display: grid; grid-template-columns: 5rem minmax(0, 1fr); margin: 0;
  align-items: baseline; }
dt { grid-column: 1; }
dd { grid-column: 2; margin: 0; white-space: pre-wrap; }
dd.command { padding: .1rem .4rem; margin: .1rem -.4rem; border-radius: 4px;
  background: var(--plain-tint); user-select: all; }
.cases { columns: 28rem; margin: .3rem 0 0; padding: 0; list-style: none; }

table { width: 100%; border-spacing: 2px; font-variant-numeric: tabular-nums; }
.strips th { width: 38%; text-align: left; }
.strips td:last-child { width: 1%; padding-left: .6rem; white-space: nowrap; text-align: right;
  font-size: 13px; }
.strips svg { display: block; width: 100%; height: 15px; background: var(--plain-tint); }
.strips rect { fill: var(--bad); shape-rendering: crispEdges; }

.scroll { overflow-x: auto; }
.grid { font-size: 12.5px; white-space: nowrap; }
.grid th { padding: .1rem .3rem; }
.grid th[scope=row] { padding-left: 0; text-align: left; font-weight: 400; }
.grid th[title] { cursor: help; }
.grid th[scope=rowgroup] { padding: .5rem 0 0; text-align: left; }
.grid th[scope=col] { color: var(--faint); font-weight: 400; padding-top: .5rem; }
.grid td { padding: .1rem .15rem; font-size: 11.5px; text-align: center; border-radius: 3px; }
.grid td[class] { color: var(--tone); background: var(--tint); }
.grid tr:hover { background: var(--page); }

.charts { display: grid; gap: 0 .8rem;
  grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); }
figure svg { display: block; width: 100%; margin-top: .3rem; }
figure text { fill: var(--faint); font-size: 11px; text-anchor: middle; }
figure rect { fill: var(--bar); }
figure rect.failed { fill: var(--bad); }
figure line { stroke: var(--line); }
figure line.bound { stroke: var(--bad); stroke-dasharray: 4 3; }
figure text.count { text-anchor: end; }
)css";

}  // namespace conform
