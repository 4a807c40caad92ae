import { distance } from "../boxes/box.js";
import { clamp } from "../lists/numbers.js";
import { BLACK, mix, WHITE, type Canvas, type Color } from "./canvas.js";
import { advance } from "./geometry.js";
import type { Oval, Strand } from "./growth.js";
import { noise, roughNoise } from "./texture.js";

export interface Surface {
  color: Color;
  /** The colour of its blotches, and of the end that the oval points to. */
  marking: Color;
  /** Where in the noise its outline and blotches come from. */
  pattern: number;
  /** How uneven the outline is, how much it narrows to the front, and how wet it looks: 0 to 1. */
  lumpiness: number;
  taper: number;
  gloss: number;
}

/** Throughout this file, `light` is the direction towards the lamp, in radians. */
export function paintOval(canvas: Canvas, oval: Oval, surface: Surface, light: number): void {
  const { halfLength, halfWidth } = oval;
  const { pattern, lumpiness, taper, gloss } = surface;
  const cos = Math.cos(oval.angle);
  const sin = Math.sin(oval.angle);
  const lightAlong = Math.cos(light - oval.angle);
  const lightAcross = Math.sin(light - oval.angle);
  canvas.scan(oval, halfLength * (1 + lumpiness) + 1, (at, x, y) => {
    const along = (x * cos + y * sin) / halfLength;
    const across = (y * cos - x * sin) / (halfWidth * (1 - taper * clamp(along, -1, 1)));
    const plain = Math.sqrt(along * along + across * across);
    if (plain > 1 + lumpiness + 1 / halfWidth) return;
    const radius = plain * (1 + lumpiness * noise(pattern + 1.4 * along, 1.4 * across));
    const cover = (1 - radius) * halfWidth + 0.5;
    if (cover <= 0) return;
    const height = Math.sqrt(Math.max(0, 1 - radius * radius));
    const facing = along * lightAlong + across * lightAcross;
    const blotch = roughNoise(pattern + 2.2 * along, pattern + 3 * across);
    const marked = clamp(0.2 + 0.9 * blotch + 1.6 * Math.max(0, along - 0.6));
    const brightness = 0.56 + 0.44 * height + 0.24 * facing;
    canvas.paint(at, mix(surface.color, surface.marking, marked), cover, brightness);
    const glint = Math.min(1, 0.42 * facing + 0.9 * height) ** 36 * (1 + blotch);
    canvas.paint(at, WHITE, clamp(cover) * gloss * glint);
  });
}

export function shadeUnderOval(canvas: Canvas, oval: Oval, light: number, depth = 0.5): void {
  const cos = Math.cos(oval.angle);
  const sin = Math.sin(oval.angle);
  const shadow = advance(oval, light, -0.35 * oval.halfWidth);
  canvas.scan(shadow, oval.halfLength * 1.5, (at, x, y) => {
    const along = (x * cos + y * sin) / oval.halfLength;
    const across = (y * cos - x * sin) / oval.halfWidth;
    const radius = Math.sqrt(along * along + across * across);
    canvas.paint(at, BLACK, depth * clamp((1.5 - radius) / 0.8) ** 1.5);
  });
}

/** The glint of the water that gathers round a seed or forms a drop, on the side away from the lamp. */
export function paintMeniscus(canvas: Canvas, oval: Oval, light: number, strength: number): void {
  const cos = Math.cos(oval.angle);
  const sin = Math.sin(oval.angle);
  canvas.scan(oval, oval.halfLength + 2, (at, x, y) => {
    const along = (x * cos + y * sin) / oval.halfLength;
    const across = (y * cos - x * sin) / oval.halfWidth;
    const edge = 1 - Math.abs(Math.sqrt(along * along + across * across) - 1) * oval.halfWidth;
    if (edge <= 0) return;
    const opposite = -Math.cos(Math.atan2(y, x) - light);
    canvas.paint(at, WHITE, strength * edge * Math.max(0, opposite) ** 6);
  });
}

export function paintStrand(
  canvas: Canvas,
  strand: Strand,
  [base, tip]: readonly [Color, Color],
  light: number,
  opacity = 1,
): void {
  const lightX = Math.cos(light);
  const lightY = Math.sin(light);
  for (const [at, { x, y, radius, along }] of nearStrand(canvas, strand, 0.5)) {
    const offset = Math.sqrt(x * x + y * y);
    const height = Math.sqrt(Math.max(0, 1 - (offset / radius) ** 2));
    const facing = (x * lightX + y * lightY) / Math.max(radius, offset);
    const cover = opacity * clamp(radius - offset + 0.5);
    const mottle = 0.07 * noise(40 * base[0] + (along * strand.length) / 1.3, 0);
    const brightness = 0.74 + 0.26 * height + 0.16 * facing + mottle;
    canvas.paint(at, mix(base, tip, along), cover, brightness);
  }
}

/** The fuzz of hairs on the older part of a root, up to `length` pixels out. It spares the tip. */
export function paintHairs(canvas: Canvas, root: Strand, length: number, color: Color): void {
  for (const [at, { gap, along }] of nearStrand(canvas, root, length)) {
    const zone = clamp(6 * along - 0.6) * clamp(3 * (0.72 - along));
    const tuft = 0.7 + 0.45 * noise(along * root.length * 3.1, gap / length + color[0]);
    canvas.paint(at, color, 0.46 * zone * tuft * (1 - clamp(gap / length)) ** 1.4);
  }
}

export function shadeUnderStrand(canvas: Canvas, strand: Strand, light: number): void {
  const shadow = strand.map((disc) => ({ ...disc, ...advance(disc, light, -0.9 * disc.radius) }));
  for (const [at, { x, y, radius }] of nearStrand(canvas, shadow, 2)) {
    canvas.paint(at, BLACK, 0.34 * clamp((radius + 2 - Math.sqrt(x * x + y * y)) / (radius + 2)));
  }
}

/** A pixel's offset from the strand's axis, the radius there, and how far `along` it is, 0 to 1. */
interface Nearest {
  x: number;
  y: number;
  radius: number;
  along: number;
  gap: number;
}

/** The pixels within `margin` of the strand, each once, so that joints are not painted twice. */
function nearStrand(canvas: Canvas, strand: Strand, margin: number): Map<number, Nearest> {
  const nearest = new Map<number, Nearest>();
  for (let step = 1; step < strand.length; step++) {
    const from = strand[step - 1]!;
    const to = strand[step]!;
    const length = distance(from, to);
    if (length === 0) continue;
    const runX = to.x - from.x;
    const runY = to.y - from.y;
    const middle = { x: from.x + runX / 2, y: from.y + runY / 2 };
    canvas.scan(middle, length / 2 + from.radius + margin, (at, across, down) => {
      const share = clamp((across * runX + down * runY) / length ** 2 + 0.5);
      const x = across - (share - 0.5) * runX;
      const y = down - (share - 0.5) * runY;
      const radius = from.radius + (to.radius - from.radius) * share;
      const gap = Math.sqrt(x * x + y * y) - radius;
      if (gap >= (nearest.get(at)?.gap ?? margin)) return;
      nearest.set(at, { x, y, radius, gap, along: (step - 1 + share) / (strand.length - 1) });
    });
  }
  return nearest;
}
