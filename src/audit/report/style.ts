/**
 * The page's only style sheet. Colour is never the only signal. A printed page always uses the light theme, and nothing
 * on it is scaled, so its smallest text is `--least`, which is over 9 pt.
 */
export const STYLE = `
:root { color-scheme: light; --least: 12.5px; --refused: #4a5568; --page: #f6f7f9; --panel: #fff; --ink: #1a2230; --dim: #566172; --rule: #d9dee6;
  --link: #1f56b3; --good: #16713f; --good-wash: #e7f5ec; --bad: #b3261e; --bad-wash: #fdeceb; --warn: #855400;
  --warn-wash: #fff4dc; --origin-wash: #eaf0fb; --calm: #7ea6d9; --amber: #e0a020 }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --page: #10141b; --panel: #181e28; --ink: #e4e9f1; --dim: #9da8b9; --rule: #323b4a;
    --link: #8cb6ff; --good: #69d196; --good-wash: #132c20; --bad: #ff8e86; --bad-wash: #371b1b; --warn: #f0c05e;
    --warn-wash: #32280f; --origin-wash: #1a2842; --calm: #47709f; --refused: #b9c2d0 }
}
* { box-sizing: border-box; print-color-adjust: exact }
[hidden] { display: none !important }
body { max-width: 1180px; margin: 0 auto; padding: 28px 24px 48px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
h1, h2, h3, p, ul, ol, dl, dd { margin: 0 }
h1 { font-size: 26px; line-height: 1.2; text-wrap: balance; color: var(--tone) }
h2 { font-size: 19px }
h3 { font-size: 15px }
ul, ol { padding-left: 22px }
a { color: var(--link) }
code { font: var(--least)/1.5 ui-monospace, "DejaVu Sans Mono", monospace }
q, code, bdi { unicode-bidi: isolate }
q { font-style: italic }
small, .dim { color: var(--dim) }
small { font-size: 13px }
.good { --tone: var(--good); --wash: var(--good-wash) }
.bad { --tone: var(--bad); --wash: var(--bad-wash) }
.warn { --tone: var(--warn); --wash: var(--warn-wash) }
.origin { --tone: var(--link); --wash: var(--origin-wash) }
.plain { --tone: var(--dim); --wash: var(--page) }
.tag { padding: 1px 7px; border-radius: 4px; background: var(--wash); color: var(--tone); font-size: var(--least);
  font-weight: 600; white-space: nowrap }
.masthead, nav, .legend, #filters { display: flex; flex-wrap: wrap; gap: 6px 20px; align-items: center }
.masthead { justify-content: space-between; margin-bottom: 14px }
nav { margin: 18px 2px 0 }
section { margin-top: 18px; padding: 22px; border: 1px solid var(--rule); border-radius: 8px; background: var(--panel) }
section > * + * { margin-top: 14px }
h1 + p, h2 + p, h3 + * { margin-top: 4px }
h1 + .note { margin-top: 12px }
#lead { margin-top: 0; border-top: 5px solid var(--tone) }
#lead h2, #state h3, #integrity b, #also li::marker { color: var(--tone) }
#integrity a { margin-left: 6px; font-size: 13px }
.incident { display: flex; gap: 14px 28px }
.incident > * { flex: 1; min-width: 0 }
#state + #next { margin-top: 12px }
#calls ul { padding: 0; list-style: none }
#calls li { padding: 6px 0; border-top: 1px solid var(--rule) }
#calls li > p:first-child small { display: inline-block }
.example, .line { display: flex; gap: 0 6px; align-items: baseline; line-height: 1.35; white-space: nowrap }
:is(.example, .line) > code { min-width: 0; overflow: hidden; text-overflow: ellipsis }
:is(.example, .line) > .path { display: flex }
:is(.example, .line) > .path span { flex: 0 1000000 auto; overflow: hidden; text-overflow: ellipsis }
:is(.example, .line) > .path b { flex: none; max-width: 100%; white-space: normal }
.why { color: var(--dim); font-size: 13px }
#covers { font-size: 14px }
.run h1 { font-size: 22px }
.run > * + * { margin-top: 10px }
.finding { padding: 7px 14px }
.finding h3 a { color: var(--tone) }
#work { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 14px 32px; margin-top: 14px }
#work ul { margin-top: 4px; padding: 0; list-style: none }
#work li { padding: 3px 0; border-top: 1px solid var(--rule) }
#work h3 + .why { margin-top: 0 }
#work summary { color: var(--link); font-size: 13px }
#hosts, #stopped { grid-column: 1 / -1 }
.marks { display: flex; gap: 0 8px; align-items: baseline; margin-left: auto; padding-left: 6px }
.stop, .example { font-size: 13.5px }
.jump { display: none }
.stop small { display: inline-block }
#next li + li { margin-top: 4px }
#next code { display: block; padding: 3px 8px; border-radius: 4px; background: var(--page); user-select: all }
.incident + #integrity { padding-top: 12px; border-top: 1px solid var(--rule) }
.chain summary { color: var(--link); font-size: 13px }
.chain ol { margin: 4px 0 2px 4px; padding-left: 12px; border-left: 2px solid var(--rule); list-style: none }
.chain li + li { margin-top: 2px }
td .chain small { display: inline-block }
.note { padding: 10px 14px; border-radius: 6px; background: var(--wash) }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(125px, 1fr)); gap: 10px }
.figures div { padding: 10px 14px; border: 1px solid var(--rule); border-radius: 6px }
.figures dt { color: var(--dim); font-size: 13px }
.figures dd { font-size: 24px; font-weight: 600 }
.facts { display: grid; grid-template-columns: 150px 1fr; gap: 4px 16px; font-size: 14px }
.facts dt { color: var(--dim) }
summary { cursor: pointer }
summary + * { margin-top: 8px }
table { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 13.5px }
th { color: var(--dim); background: var(--panel); font-size: var(--least); text-align: left }
th, td { padding: 7px 10px 7px 0; border-bottom: 1px solid var(--rule); vertical-align: top; overflow: hidden }
td small { display: block }
td > code[title]:not(.path) { display: block; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
tr:target, tr:has(:target) { background: var(--warn-wash) }
tr { scroll-margin-top: 60px }
.slim { width: 8% }
.mid { width: 16% }
.wide { width: 31% }
input, select { padding: 6px 10px; border: 1px solid var(--dim); border-radius: 6px; background: var(--panel);
  color: inherit; font: inherit; max-width: 100% }
#filters { column-gap: 10px }
#filters input { flex: 1 1 220px }
.diagram svg { display: block; max-width: 100% }
.diagram .across + .outline { display: none }
.outline ul { padding: 0; list-style: none }
.outline ul ul { margin-left: 6px; padding-left: 10px; border-left: 1px solid var(--dim) }
.outline ul ul ul ul ul ul ul ul { margin: 0; padding-left: 2px }
.outline .card { max-width: 520px; margin-top: 8px; border: 1px solid var(--tone); border-radius: 6px; background: var(--wash) }
.diagram marker { fill: var(--dim) }
.arrow { fill: none; stroke: var(--dim); stroke-width: 1.3 }
.arrow.bad { stroke: var(--bad); stroke-dasharray: 4 3 }
.card rect { fill: var(--wash); stroke: var(--tone) }
.card foreignObject > div, .outline .card { padding: 8px 11px; font-size: var(--least); line-height: 19px }
.card p { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.card b { font-size: 14px }
.card code { color: var(--dim) }
.card .tag { float: right; padding: 0 0 0 6px; background: none }
.chart { display: block; width: 100%; overflow: visible; font-size: var(--least) }
.axis { display: flex; justify-content: space-between; color: var(--dim); font-size: var(--least) }
.chart line { stroke: var(--rule) }
.chart .event { stroke: var(--ink); stroke-dasharray: 2 3 }
.exposed { fill: var(--bad); opacity: .14 }
.mark { fill: var(--ink); font-weight: 600 }
.mark line { stroke: var(--ink); stroke-width: 2 }
.mark.leak { fill: var(--bad) }
.mark.leak line { stroke: var(--bad) }
.legend { font-size: 13px }
.legend svg { margin-right: 6px }
.bar-allowed { fill: var(--calm) }
.bar-grave { fill: var(--bad) }
.bar-refused { fill: var(--refused) }
.bar-observed { fill: #2a9d8f }
.bar-needs-human { fill: var(--amber) }
.bar-cannot-decide { fill: #a98467 }
.bar-unauthenticated { fill: #a266d6 }
footer { margin: 18px 2px 0; color: var(--dim); font-size: 13px }
@media screen {
  .scroll { max-height: 640px; overflow-y: auto }
  .scroll th { position: sticky; top: 0 }
}
@media screen and (max-width: 820px) {
  body { padding: 14px 10px }
  section { padding: 16px 14px }
  h1 { font-size: 22px }
  .run h1 { font-size: 19px }
  .jump { display: block }
  #work { grid-template-columns: minmax(0, 1fr) }
  .example, .line { flex-wrap: wrap }
  .marks { flex-wrap: wrap }
  .incident { flex-direction: column }
  .incident > :last-child { display: contents }
  #state { order: -1 }
  #state + #next { margin-top: 0 }
  .diagram .across, thead, td:empty { display: none }
  .diagram .across + .outline, table, tbody, tr { display: block }
  tr { padding: 8px 0; border-bottom: 1px solid var(--rule) }
  td { display: block; padding: 1px 0 1px 82px; border: 0 }
  td::before { content: attr(data-label); float: left; margin-left: -82px; color: var(--dim) }
  .facts { display: block }
  .facts dd { margin-bottom: 6px }
}
@page { margin: 14mm }
@media print {
  body { max-width: none; padding: 0; background: none; font-size: 13.5px }
  h1 { font-size: 22px }
  table { font-size: var(--least) }
  .slim { width: 11% }
  .mid { width: 17% }
  .tag, .example, .line { white-space: normal }
  .marks, .example > small { white-space: nowrap }
  .incident, .diagram .across + .outline { display: block }
  #calls { margin-bottom: 12px }
  .figures { grid-template-columns: repeat(5, 1fr) }
  .diagram .across, nav, #filters > :not(output) { display: none }
  section { padding: 16px 0 0; border-width: 1px 0 0; border-radius: 0 }
  h2, h3, h2 + p, summary { break-after: avoid }
  tr, summary, .card, .figures, #timeline, .note { break-inside: avoid }
  a { color: inherit; text-decoration: none }
  #records { break-before: page }
}
`;
