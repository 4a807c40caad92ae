import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { useSize } from "../hooks.js";
import type { Lines } from "./plot.js";

/** Plot is fetched with the first chart, so that the first screen does not wait for it. */
export function LineChart(lines: Lines): VNode {
  const { ref, width } = useSize<HTMLDivElement>();
  useEffect(() => {
    if (width === 0) return;
    void import("./plot.js").then(({ plotLines }) =>
      ref.current?.replaceChildren(plotLines(lines, width)),
    );
  }, [JSON.stringify(lines), width]);
  return <div ref={ref} class="chart" style={{ height: `${lines.height}px` }} />;
}
