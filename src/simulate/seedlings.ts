import { clamp } from "../lists/numbers.js";
import type { Random } from "../random/random.js";
import { mix, type Canvas, type Color } from "./canvas.js";
import type { Seedling } from "./growth.js";
import {
  paintHairs,
  paintMeniscus,
  paintOval,
  paintStrand,
  shadeUnderOval,
  shadeUnderStrand,
  type Surface,
} from "./shapes.js";

/** What sets one seedling's appearance apart from another's. */
export interface Look {
  coat: Surface;
  leaf: Surface;
  /** Colours at the base and at the tip. */
  root: [Color, Color];
  shoot: [Color, Color];
  /** The length of grown root hairs, in half-widths of the seed. */
  hairs: number;
  /** How brightly the water round the seed glints, if above 0. */
  puddle: number;
}

export function pickLook(random: Random): Look {
  const brown = mix([216, 186, 128], [150, 104, 66], random.uniform() ** 1.4);
  const color = mix(brown, [160, 152, 124], random.uniform(0, 0.4));
  const coat = {
    color,
    marking: mix(color, [84, 56, 36], random.uniform(0.35, 0.8)),
    pattern: random.uniform(0, 200),
    lumpiness: random.uniform(0.04, 0.13),
    taper: random.uniform(0.08, 0.36),
    gloss: random.uniform(0.15, 0.55),
  };
  const green = mix([160, 184, 92], [108, 152, 72], random.uniform());
  const cream = mix([228, 226, 208], [204, 200, 172], random.uniform());
  return {
    coat,
    leaf: { ...coat, color: green, marking: mix(green, [64, 108, 52], 0.5), gloss: 0.12 },
    root: [mix(cream, brown, random.uniform(0.1, 0.4)), cream],
    shoot: [mix(cream, [128, 104, 76], 0.55), mix(green, cream, 0.35)],
    hairs: random.uniform(0.3, 0.9),
    puddle: random.uniform(-0.2, 0.45),
  };
}

/** In layers, so that roots pass beneath seeds, and youngest last, so that none is overgrown. */
export function paintSeedlings(
  scene: Canvas,
  seedlings: (Seedling & { look: Look })[],
  light: number,
  wet: boolean,
): void {
  const byAge = seedlings.toSorted((a, b) => b.ageHours - a.ageHours);
  for (const { coat, root, shoot, leaves, ageHours, look } of byAge) {
    for (const oval of coat ? [coat] : leaves) shadeUnderOval(scene, oval, light);
    shadeUnderStrand(scene, root, light);
    shadeUnderStrand(scene, shoot, light);
    if (!coat) continue;
    const hairs = look.hairs * coat.halfWidth * clamp((ageHours - 10) / 30);
    if (hairs > 0.5) paintHairs(scene, root, hairs, look.root[1]);
    const puddle = { ...coat, halfLength: coat.halfLength * 1.25, halfWidth: coat.halfWidth * 1.4 };
    if (wet) paintMeniscus(scene, puddle, light, look.puddle);
  }
  for (const { shoot, look } of byAge) paintStrand(scene, shoot, look.shoot, light);
  for (const { root, look } of byAge) paintStrand(scene, root, look.root, light, 0.92);
  for (const { coat, leaves, look } of byAge) {
    if (coat) paintOval(scene, coat, look.coat, light);
    for (const leaf of leaves) paintOval(scene, leaf, look.leaf, light);
  }
}
