import * as Plot from "@observablehq/plot";
import * as fc from "fast-check";
import { XMLValidator } from "fast-xml-parser";
import { parseHTML } from "linkedom";
import sharp from "sharp";
import { expect, test } from "vitest";
import { dataTable } from "../../src/report/blocks.js";
import { shortLetters } from "../../src/report/estimates.js";
import { figureBlock, makeFigure } from "../../src/report/figure.js";
import { fixed, significant } from "../../src/report/format.js";
import { html } from "../../src/report/html.js";
import { renderPage } from "../../src/report/page.js";

const MARKUP = `</text></svg><script>alert("1" & '2')</script>`;

test("any text stays text, between tags and in attributes", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."<>&\"'/ab; =#") }), (text) => {
      const element = parseHTML(html`<p title="${text}">${text}</p>`.markup).document.firstChild;
      expect([element.getAttribute("title") ?? "", element.textContent]).toEqual([text, text]);
    }),
    { seed: 1 },
  );
});

test("a figure is an SVG document that another program draws", async () => {
  const { svg } = makeFigure("f", MARKUP, () => ({
    panels: [
      {
        y: { label: MARKUP },
        marks: [Plot.barY([1], { x: () => MARKUP, y: (y) => y, fill: "#f00" })],
      },
    ],
    legend: [{ label: MARKUP, color: "#000" }],
  }));
  expect(XMLValidator.validate(svg)).toBe(true);
  expect(svg).not.toContain("<script");
  const middle = sharp(Buffer.from(svg)).extract({ left: 360, top: 160, width: 1, height: 1 });
  expect([...(await middle.removeAlpha().raw().toBuffer())]).toEqual([255, 0, 0]);
});

test("a page holds no script, and says when its data are simulated", () => {
  const body = [
    dataTable([MARKUP], [{ header: MARKUP, cell: (row) => row }]),
    figureBlock(makeFigure("f", MARKUP, () => ({ marks: [Plot.text([MARKUP])] }))),
  ];
  const page = { title: MARKUP, finding: [MARKUP], sections: [{ title: MARKUP, body }] };
  const { document } = parseHTML(renderPage(page));
  expect(document.querySelectorAll("script, link, .banner")).toHaveLength(0);
  expect(document.querySelector("td").textContent).toBe(MARKUP);
  expect(renderPage({ ...page, simulated: true })).toContain("Simulated data");
});

test("numbers and letters are set as in a paper", () => {
  const values = [0.012345, 9.996, 1234.5, -2, null];
  expect(values.map((value) => significant(value))).toEqual([
    "0.0123",
    "10.0",
    "1235",
    "−2.00",
    "–",
  ]);
  expect(fixed(-0.01)).toBe("0.0");
  expect(["abc", "cdefgk", null].map(shortLetters)).toEqual(["abc", "c–gk", ""]);
});
