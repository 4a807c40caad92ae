import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { type Content, Html, html } from "./html.js";
import { FONT } from "./style.js";

export interface Figure {
  /** Names the SVG file, without `.svg`. */
  name: string;
  caption: string;
  /** A standalone SVG document. */
  svg: string;
  /** The same figure laid out for a phone, where shrinking would make its text unreadable. */
  narrowSvg: string;
}

export interface LegendEntry {
  label: string;
  color: string;
  /** An SVG dash array, such as "4 3". */
  dash?: string;
}

export interface Drawing {
  /** One plot, or small multiples that fill rows of `columns`. Each may set its own size. */
  panels: readonly Plot.PlotOptions[];
  columns?: number;
  legend?: readonly LegendEntry[];
  legendTitle?: string;
  /** Axis titles that all panels share. */
  xLabel?: string;
  yLabel?: string;
}

/** Okabe and Ito's colours, which readers with any common colour blindness can tell apart. */
export const COLORS = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#333333",
  "#8c6d31",
] as const;

const WIDE_PX = 720;
const NARROW_PX = 360;
const FONT_PX = 12;
const LEGEND_ROW_PX = 19;
const SWATCH_PX = 24;
const DEFAULT_HEIGHT_PX = 300;
const AXIS_TITLE_PX = 18;
const AXIS: Plot.ScaleOptions = {
  labelAnchor: "center",
  labelArrow: "none",
  line: true,
  tickSize: 4,
};
const COORDINATES = ["d", "transform", "cx", "cy", "x1", "x2", "y1", "y2"];

const { document } = parseHTML("<!doctype html><html></html>");

/** An estimate, since no font is at hand: East Asian letters are about twice as wide as Latin. */
export function textWidthPx(text: string): number {
  const wide = text.match(/[\u2e80-\uffef]/g)?.length ?? 0;
  return FONT_PX * (0.56 * (text.length - wide) + wide);
}

/** Cuts a label that would be wider than `widthPx`. */
export function fitText(text: string, widthPx: number): string {
  if (textWidthPx(text) <= widthPx) return text;
  const letters = [...text];
  const kept = Math.floor((letters.length * widthPx) / textWidthPx(text)) - 1;
  // Labels of treatments tend to differ at their ends.
  const tail = Math.max(1, Math.floor(kept / 2));
  return `${letters.slice(0, Math.max(1, kept - tail)).join("")}…${letters.slice(-tail).join("")}`;
}

function legendMarkup({ legend = [], legendTitle }: Drawing, width: number): [Html, number] {
  if (legend.length === 0) return [html``, 0];
  let [x, y] = [4, 13];
  const place = (itemWidth: number): string => {
    if (x > 4 && x + itemWidth > width) [x, y] = [4, y + LEGEND_ROW_PX];
    const left = x;
    x += Math.round(itemWidth) + 14;
    return `translate(${left},${y})`;
  };
  const title =
    legendTitle &&
    html`<text transform="${place(textWidthPx(legendTitle))}" font-weight="bold"
      >${legendTitle}</text
    >`;
  const entries = legend.map(
    ({ label, color, dash = "none" }) =>
      html`<g transform="${place(SWATCH_PX + textWidthPx(label))}">
        <path d="M0,-4h19" stroke="${color}" stroke-width="2.5" stroke-dasharray="${dash}" />
        <text x="${SWATCH_PX}">${fitText(label, width - SWATCH_PX)}</text>
      </g>`,
  );
  return [html`${title}${entries}`, y + 9];
}

/** Plot's own SVG leans on a style sheet, which drawing programs ignore, so only its marks are kept. */
function panelMarkup(options: Plot.PlotOptions, width: number, height: number): Html {
  const svg = Plot.plot({
    marginLeft: 52,
    marginBottom: 42,
    ...options,
    x: { ...AXIS, ...options.x },
    y: { ...AXIS, ...options.y },
    width,
    height,
    document,
  });
  svg.querySelector("style")?.remove();
  for (const element of svg.querySelectorAll("*")) {
    element.removeAttribute("aria-label");
    for (const name of COORDINATES) {
      const value = element.getAttribute(name);
      if (value) element.setAttribute(name, value.replace(/(\.\d\d)\d+/g, "$1"));
    }
  }
  return new Html(svg.innerHTML);
}

function renderSvg(drawing: Drawing, width: number, description: string): string {
  const { panels, columns = 1, xLabel, yLabel } = drawing;
  const [legend, legendHeight] = legendMarkup(drawing, width);
  const left = yLabel ? AXIS_TITLE_PX : 0;
  const panelWidth = Math.floor((width - left) / columns);
  const placed: Html[] = [];
  let top = legendHeight;
  for (let first = 0; first < panels.length; first += columns) {
    const row = panels.slice(first, first + columns);
    const height = Math.max(...row.map((panel) => panel.height ?? DEFAULT_HEIGHT_PX));
    let x = left;
    for (const panel of row) {
      const marks = panelMarkup(panel, panel.width ?? panelWidth, height);
      placed.push(html`<g transform="translate(${x},${top})">${marks}</g>`);
      x += panel.width ?? panelWidth;
    }
    top += height;
  }
  if (yLabel) {
    const place = `translate(13,${(legendHeight + top) / 2 - 8}) rotate(-90)`;
    placed.push(html`<text transform="${place}">${yLabel}</text>`);
  }
  if (xLabel) {
    top += AXIS_TITLE_PX;
    placed.push(html`<text x="${(left + width) / 2 + 10}" y="${top - 5}">${xLabel}</text>`);
  }
  return html`<svg
    xmlns="http://www.w3.org/2000/svg"
    role="img"
    width="${width}"
    height="${top}"
    viewBox="0 0 ${width} ${top}"
    font-family="${FONT}"
    font-size="${FONT_PX}"
    color="#1c2421"
    fill="currentColor"
  >
    <desc>${description}</desc>
    <rect width="${width}" height="${top}" fill="#fff" />
    ${legend}
    <g text-anchor="middle">${placed}</g>
  </svg>`.markup;
}

/**
 * Renders a figure at a page's and at a phone's width. `draw` gives Observable Plot's options for
 * one plot, or a Drawing. Use the Drawing's legend: Plot's own is HTML, and no part of an SVG.
 */
export function makeFigure(
  name: string,
  caption: string,
  draw: (layout: { width: number; narrow: boolean }) => Drawing | Plot.PlotOptions,
): Figure {
  const render = (width: number): string => {
    const drawn = draw({ width, narrow: width === NARROW_PX });
    return renderSvg("panels" in drawn ? drawn : { panels: [drawn] }, width, caption);
  };
  return { name, caption, svg: render(WIDE_PX), narrowSvg: render(NARROW_PX) };
}

export function figureBlock(figure: Figure | undefined): Content {
  return (
    figure &&
    html`<figure>
      <div class="wide">${new Html(figure.svg)}</div>
      <div class="narrow">${new Html(figure.narrowSvg)}</div>
      <figcaption>${figure.caption}</figcaption>
    </figure>`
  );
}
