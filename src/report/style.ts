export const FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif";

export const STYLE = `
:root { color-scheme: light; --ink: #1c2421; --soft: #5a6661; --rule: #d9dfdc; --accent: #1f6b4f; }
* { box-sizing: border-box; }
body { margin: 0; background: #fff; color: var(--ink); font: 16px/1.55 ${FONT}; }
main { max-width: 62rem; margin: 0 auto; padding: 2.5rem 1.5rem 4rem; }
h1, h2, h3 { line-height: 1.25; break-after: avoid; }
h1 { margin: 0; font-size: 2rem; letter-spacing: -0.015em; }
h2 { margin: 2.8rem 0 0.8rem; padding-top: 1rem; border-top: 1px solid var(--rule); font-size: 1.3rem; }
h3 { margin: 1.8rem 0 0.5rem; font-size: 1.02rem; }
h1, h3, p, li, dd, figcaption { overflow-wrap: anywhere; }
p, ul { max-width: 48rem; margin: 0.6rem 0; }
ul { padding-left: 1.2rem; }
a { color: var(--accent); }
code { font-size: 0.9em; }
nav { display: flex; flex-wrap: wrap; gap: 0.2rem 1.1rem; margin-top: 1.2rem; font-size: 0.9rem; }
.subtitle { margin: 0.3rem 0 0; color: var(--soft); }
.banner, .warning { max-width: none; padding: 0.55rem 0.9rem; border-left: 4px solid #c47f00; background: #fff5df; }
.banner { margin: 0 0 1.4rem; }
.finding { margin-top: 1.4rem; padding: 0.5rem 1.2rem; border-left: 4px solid var(--accent); background: #f1f7f4; }
.finding p { max-width: none; }
.finding p:first-child { font-size: 1.15rem; font-weight: 600; line-height: 1.4; }
.note, figcaption { color: var(--soft); font-size: 0.87rem; }
.facts { display: flex; flex-wrap: wrap; gap: 0.8rem 2.4rem; margin: 1.2rem 0; }
.facts dt { color: var(--soft); font-size: 0.82rem; }
.facts dd { margin: 0; font-size: 1.25rem; font-weight: 600; }
figure { margin: 1.2rem 0; break-inside: avoid; }
figure svg, figure img { display: block; max-width: 100%; height: auto; }
figure .wide svg { width: 100%; max-width: 54rem; }
figure .narrow { display: none; }
figcaption { max-width: 54rem; margin-top: 0.4rem; }
.gallery { display: grid; gap: 1rem; margin: 1.2rem 0; grid-template-columns: repeat(auto-fill, minmax(min(100%, var(--least)), 1fr)); }
.gallery figure { margin: 0; }
.gallery img { width: 100%; }
.scroll { margin: 1rem 0 0.5rem; overflow-x: auto; }
table { border-collapse: collapse; border-block: 1.5px solid var(--ink); font-size: 0.88rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.22rem 0.7rem; text-align: left; vertical-align: baseline; }
th { border-bottom: 1px solid var(--ink); vertical-align: bottom; line-height: 1.3; }
td { border-top: 1px solid #edf0ee; }
tr { break-inside: avoid; }
.number { text-align: right; }
td.number, .letters { white-space: nowrap; }
td small, th small { color: var(--soft); font-size: 0.88em; font-weight: 400; }
summary { margin: 0.7rem 0; color: var(--accent); cursor: pointer; }
footer { margin-top: 3rem; color: var(--soft); font-size: 0.82rem; }
@media screen and (max-width: 600px) {
  main { padding: 1.4rem 1rem 3rem; }
  h1 { font-size: 1.55rem; }
  .finding { padding: 0.3rem 0.8rem; }
  th, td { padding: 0.3rem 0.45rem; }
  figure .wide:has(+ .narrow) { display: none; }
  figure .narrow { display: block; }
  figure .narrow svg { width: 100%; }
  .scroll { background: linear-gradient(to left, #fff 40%, #fff0) right / 3rem 100% no-repeat local, linear-gradient(to left, #0003, #0000) right / 0.8rem 100% no-repeat; }
}
@page { margin: 16mm; }
@media print {
  html { font-size: 10pt; }
  body { font-size: 1rem; print-color-adjust: exact; }
  main { max-width: none; padding: 0; }
  nav { display: none; }
  h2 { margin-top: 1.6rem; }
  figure .wide svg { max-height: 225mm; }
  .scroll { overflow: visible; }
  table { font-size: 0.8rem; }
  th, td { padding: 0.15rem 0.4rem; }
  td.number { white-space: normal; }
  summary { color: inherit; font-weight: 600; list-style: none; break-after: avoid; }
  details::details-content { content-visibility: visible; }
}
`;
