import type { Point } from "../boxes/box.js";
import type { Random } from "../random/random.js";
import type { Canvas } from "./canvas.js";
import { noise } from "./texture.js";

export interface Exposure {
  /** Multipliers of red, green and blue. */
  gains: [number, number, number];
  /** The brightest spot, in shares of the photo's sides, and how fast the light falls from it. */
  hotspot: Point;
  falloff: number;
  /** The weight of each of a pixel's four neighbours, up to 0.2. */
  softness: number;
  /** The sensor noise's standard deviation, in levels out of 255. */
  grain: number;
}

/** Lights, softens and adds noise to a scene. Returns [height, width, 3]. */
export function expose(scene: Canvas, exposure: Exposure, random: Random): Uint8ClampedArray {
  const { width, height, pixels } = scene;
  const { gains, hotspot, falloff, softness, grain } = exposure;
  const photo = new Uint8ClampedArray(width * height * 3);
  // A xorshift stream, because a draw from `random` for each pixel would take most of the time.
  let bits = 1 + random.integer(2 ** 30);
  for (let row = 0; row < height; row++) {
    const up = row > 0 ? -4 * width : 0;
    const down = row < height - 1 ? 4 * width : 0;
    const rowLight = 1 - falloff * (row / height - hotspot.y) ** 2;
    for (let column = 0; column < width; column++) {
      const left = column > 0 ? -4 : 0;
      const right = column < width - 1 ? 4 : 0;
      const aside = column / width - hotspot.x;
      const light = rowLight - falloff * aside * aside;
      const pixel = row * width + column;
      bits ^= bits << 13;
      bits ^= bits >>> 17;
      bits ^= bits << 5;
      for (let channel = 0; channel < 3; channel++) {
        const at = pixel * 4 + channel;
        const around =
          pixels[at + up]! + pixels[at + down]! + pixels[at + left]! + pixels[at + right]!;
        const value = pixels[at]! * (1 - 4 * softness) + around * softness;
        // One random byte shared by the channels plus one of its own: mean 255, deviation 104.5.
        const jitter = ((bits >>> 24) + ((bits >>> (8 * channel)) & 255) - 255) / 104.5;
        photo[pixel * 3 + channel] = value * light * gains[channel]! + grain * jitter;
      }
    }
  }
  return photo;
}

/** Condensation on the lid of the dish at `centre`, thick enough to hide a root. */
export function fog(scene: Canvas, centre: Point, radius: number, random: Random): void {
  const start = random.uniform(0, 200);
  scene.scan(centre, radius, (at, x, y) => {
    const inside = 1 - Math.sqrt(x * x + y * y) / radius;
    if (inside <= 0) return;
    const patch = noise(start + (3 * x) / radius, (3 * y) / radius);
    const beads = noise((110 * x) / radius, start + (110 * y) / radius);
    const thickness = Math.min(1, inside * 14) * (0.93 + 0.04 * patch);
    scene.paint(at, [172, 180, 184], thickness, 1 + 0.03 * patch + 0.035 * beads);
  });
}
