import type { Box, Size } from "../boxes/box.js";
import type { Random } from "../random/random.js";

/** A square of `side` pixels anywhere in a photo, or less where the photo is smaller. */
export function randomWindow(photo: Size, side: number, random: Random): Box {
  const [width, height] = [Math.min(side, photo.width), Math.min(side, photo.height)];
  const x1 = random.integer(photo.width - width + 1);
  const y1 = random.integer(photo.height - height + 1);
  return { x1, y1, x2: x1 + width, y2: y1 + height };
}
