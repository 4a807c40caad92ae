import { dot, line, plot, ruleY } from "@observablehq/plot";

export interface Lines {
  series: { color: string; points: [x: number, y: number][] }[];
  x: string;
  y: string;
  xMax?: number;
  yMax?: number;
  shape?: "steps" | "dots";
  height: number;
}

export function plotLines(
  { series, x, y, xMax, yMax, shape, height }: Lines,
  width: number,
): Element {
  return plot({
    ...{ width, height, marginLeft: 34, marginRight: 10, marginTop: 24, marginBottom: 36 },
    ariaLabel: `${y} by ${x}`,
    style: { fontSize: "11px", fontFamily: "inherit" },
    x: { label: x, labelArrow: "none", ticks: 5, zero: true, domain: xMax ? [0, xMax] : undefined },
    y: { label: y, labelArrow: "none", ticks: 4, grid: true, domain: yMax ? [0, yMax] : undefined },
    marks: [
      ruleY([0], { strokeOpacity: 0.4 }),
      ...series.flatMap(({ color, points }) => [
        line(points, {
          stroke: color,
          strokeWidth: 2,
          curve: shape === "steps" ? "step-after" : "linear",
        }),
        shape === "dots" ? dot(points, { fill: color }) : null,
      ]),
    ],
  });
}
