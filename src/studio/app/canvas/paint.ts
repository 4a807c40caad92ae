import type { Box, Point } from "../../../boxes/box.js";
import type { Stage } from "./stage.js";

/** Keeps a pale line visible on pale paper. */
export const RIM = "rgb(0 0 0 / 0.55)";
const HANDLE_PX = 7;
const DASH = [5, 4];

export interface Look {
  color: string;
  dashed?: boolean;
  caption?: string;
}

export function rectangleOf(
  stage: Stage,
  { x1, y1, x2, y2 }: Box,
): [number, number, number, number] {
  const from = stage.toScreen({ x: x1, y: y1 });
  const to = stage.toScreen({ x: x2, y: y2 });
  const [left, top] = [Math.round(from.x), Math.round(from.y)];
  return [left, top, Math.round(to.x) - left, Math.round(to.y) - top];
}

/** Single rectangles on whole pixels, which a canvas draws far faster than one long path. */
export function paintBoxes(
  context: CanvasRenderingContext2D,
  stage: Stage,
  boxes: [Box, Look][],
): void {
  const { clientWidth, clientHeight } = stage.host;
  const placed = boxes
    .map(([box, look]) => ({ rectangle: rectangleOf(stage, box), look }))
    .filter(
      ({ rectangle: [x, y, w, h] }) =>
        x < clientWidth && y < clientHeight && x + w > 0 && y + h > 0,
    );
  context.strokeStyle = RIM;
  context.lineWidth = 1;
  for (const {
    rectangle: [x, y, w, h],
    look,
  } of placed)
    if (!look.dashed) context.strokeRect(x - 1.5, y - 1.5, w + 3, h + 3);
  context.lineWidth = 2;
  for (const { rectangle, look } of placed) if (look.dashed) context.strokeRect(...rectangle);
  for (const alike of Map.groupBy(placed, ({ look }) => `${look.color} ${look.dashed}`).values()) {
    context.strokeStyle = alike[0]!.look.color;
    context.setLineDash(alike[0]!.look.dashed ? DASH : []);
    for (const { rectangle } of alike) context.strokeRect(...rectangle);
  }
  context.setLineDash([]);
}

/** `corner` is its lower left one. */
export function paintCaption(
  context: CanvasRenderingContext2D,
  corner: Point,
  { color, caption }: Look,
): void {
  if (!caption) return;
  context.font = "600 12px system-ui, sans-serif";
  const top = Math.max(0, corner.y - 20);
  context.fillStyle = color;
  context.fillRect(corner.x - 1, top, context.measureText(caption).width + 10, 18);
  context.fillStyle = "#111";
  context.fillText(caption, corner.x + 4, top + 13);
}

export function paintHandles(context: CanvasRenderingContext2D, stage: Stage, box: Box): void {
  const [left, top, width, height] = rectangleOf(stage, box);
  context.fillStyle = "#fff";
  context.strokeStyle = RIM;
  context.lineWidth = 1;
  for (const x of [left, left + width]) {
    for (const y of [top, top + height]) {
      context.fillRect(x - HANDLE_PX / 2, y - HANDLE_PX / 2, HANDLE_PX, HANDLE_PX);
      context.strokeRect(x - HANDLE_PX / 2, y - HANDLE_PX / 2, HANDLE_PX, HANDLE_PX);
    }
  }
}

/** Lines through the pointer, by which to start a box flush with an object's edges. */
export function paintGuides(
  context: CanvasRenderingContext2D,
  { host }: Stage,
  { x, y }: Point,
): void {
  for (const [shift, color] of [
    [1, "rgb(0 0 0 / 0.3)"],
    [0, "rgb(255 255 255 / 0.6)"],
  ] as const) {
    context.fillStyle = color;
    context.fillRect(0, Math.round(y) + shift, host.clientWidth, 1);
    context.fillRect(Math.round(x) + shift, 0, 1, host.clientHeight);
  }
}
