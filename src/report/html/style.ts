export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1c2128; --line: #dde1e6; --good: #1a7f4b; --bad: #c8283a; --warn: #9a6400; --dim: #656d78; }
@media (prefers-color-scheme: dark) {
  :root { --page: #101216; --card: #18181b; --text: #e4e7eb; --line: #30353d; --good: #4cc38a; --bad: #ff7680; --warn: #e0aa3e; --dim: #959eaa; }
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 72rem; padding: 1.5rem 1rem 4rem; background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: .25rem 0 1rem; font-size: 1.5rem; line-height: 1.25; }
h2 { margin: 0; font-size: .8rem; letter-spacing: .06em; text-transform: uppercase; color: var(--dim); }
h3 { margin: 1rem 0 .25rem; font-size: 1rem; }
p { margin: .25rem 0; } p:empty { height: .25rem; }
code, pre { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: .5rem 0; white-space: pre-wrap; }
.brand { font-weight: 700; color: var(--bad); }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; }
nav a { color: var(--dim); }
section { margin-top: 1.25rem; padding: 1.25rem; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.lead { margin-bottom: .75rem; font-size: 1.1rem; font-weight: 600; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); } .dim { color: var(--dim); }
i { background: currentColor; } i.dim { opacity: .45; }
.bar { display: flex; gap: 2px; height: 12px; overflow: hidden; border-radius: 6px; }
.bar i { flex-basis: 0; min-width: 4px; }
.bar.small { flex: none; width: min(9rem, 20vw); height: 7px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1.25rem; margin: .4rem 0 1rem; font-size: .9rem; }
.legend i { display: inline-block; width: .6rem; height: .6rem; margin-right: .4rem; border-radius: 50%; }
.badge { display: inline-block; margin-right: .25rem; padding: 0 .5rem; border-radius: 1rem; background: color-mix(in srgb, currentColor 13%, transparent); font-size: .8rem; font-weight: 600; white-space: nowrap; }
.finding { margin: .75rem 0; padding-left: .9rem; border-left: 3px solid var(--bad); }
.diff span { display: block; padding: 0 .5rem; background: color-mix(in srgb, currentColor 9%, transparent); }
.scroll { overflow-x: auto; margin: .75rem 0; }
table { width: 100%; border-collapse: collapse; }
th { font-size: .8rem; color: var(--dim); white-space: nowrap; }
th, td { padding: .45rem 1rem .45rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
summary { cursor: pointer; }
.row > summary { display: flex; align-items: center; gap: .6rem; padding: .35rem 0; border-top: 1px solid var(--line); }
.row > summary::before { content: '▸'; color: var(--dim); } .row[open] > summary::before { content: '▾'; }
.row .row, .row > p { margin-left: 1.25rem; }
.row .count { margin-left: auto; font-size: .85rem; }
.count { white-space: nowrap; }
.row ul { margin: 0 0 .5rem; } .row li.good { color: inherit; } .row li.good::marker { color: var(--good); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1.5rem; } dt { color: var(--dim); } dd { margin: 0; }
.trend { display: flex; gap: .5rem; overflow-x: auto; font-size: .75rem; text-align: center; white-space: nowrap; }
.trend > div { flex: 1; max-width: 5rem; }
.trend div div { display: flex; flex-direction: column; justify-content: end; height: 7rem; border-bottom: 1px solid var(--line); }
/* The clip keeps the viewer's fixed bar off the sections above it. */
mutation-test-report-app { display: block; overflow-wrap: normal; clip-path: inset(0); }
`;
