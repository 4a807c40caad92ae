import type { Size } from "../boxes/box.js";
import { clamp } from "../lists/numbers.js";
import type { Random } from "../random/random.js";
import { BLACK, Canvas, mix, WHITE, type Color } from "./canvas.js";
import { scatterClutter, scatterCrumbs } from "./clutter.js";
import { DISH_RADIUS } from "./geometry.js";
import type { SimulationSettings } from "./options.js";
import { noise, roughNoise } from "./texture.js";

const PLASTIC: Color = [196, 208, 208];

/** A wooden bench, with a margin for the camera to drift over. */
export function paintBench(photo: Size, size: number, random: Random): Canvas {
  const margin = Math.ceil(size * 0.04);
  const canvas = new Canvas(photo.width + 2 * margin, photo.height + 2 * margin);
  const start = random.uniform(0, 200);
  const unit = size / 512;
  canvas.scan(canvas.middle, Infinity, (at, x, y) => {
    const down = y / unit;
    const across = x / unit + 9 * noise(start + x / unit / 110, down / 170);
    const band = noise(start + across / 24, down / 420);
    const grain = noise(start + across / 1.7, down / 46);
    const color = mix([208, 190, 156], [182, 156, 118], 0.45 + 0.35 * band);
    canvas.paint(at, color, 1, 1 + 0.035 * grain - 0.5 * Math.max(0, grain - 0.7));
  });
  return canvas;
}

/** What turns with a dish: its wet blue blotter or soil, and whatever lies on that. */
export function paintSubstrate(
  settings: SimulationSettings,
  light: number,
  random: Random,
): Canvas {
  const { size, substrate } = settings;
  const canvas = new Canvas(size, size);
  const start = random.uniform(0, 200);
  const unit = size / 512;
  const soil = substrate === "soil";
  const color = soil
    ? mix([60, 49, 40], [80, 66, 52], random.uniform())
    : mix([66, 82, 98], [78, 96, 104], random.uniform());
  canvas.scan(canvas.middle, size / 2, (at, x, y) => {
    const inside = DISH_RADIUS.substrate * size - Math.sqrt(x * x + y * y);
    if (inside < -4 * unit) return;
    const across = x / unit;
    const down = y / unit;
    const edge = inside + unit * (soil ? 3 : 1.5) * noise(start + across / 30, down / 30);
    const damp = roughNoise(start + across / 95, start + down / 95);
    const grain = roughNoise(start + across / 5, down / 5);
    const speckle = noise(across / 1.1, start + down / 1.1);
    const relief = soil
      ? 0.2 * damp + 0.5 * grain + 0.2 * speckle
      : 0.17 * damp + 0.07 * grain + 0.09 * speckle;
    const soaked = 0.8 + 0.2 * clamp(edge / (unit * (16 + 14 * damp)));
    canvas.paint(at, color, edge + 0.5, soaked * (1 + relief));
    const sheen = clamp(2.2 * damp - 0.35) * clamp(0.4 + 0.5 * grain + 0.4 * speckle);
    canvas.paint(at, PLASTIC, (soil ? 0.05 : 0.13) * sheen * clamp(edge));
  });
  if (soil) scatterCrumbs(canvas, color, light, random);
  scatterClutter(canvas, settings, light, random);
  return canvas;
}

/** What does not turn with a dish: its shadow, its clear wall and the lamp's reflections. */
export function paintRim(size: number, light: number, random: Random): Canvas {
  const side = Math.ceil(size * 1.04);
  const canvas = new Canvas(side, side);
  const start = random.uniform(0, 200);
  const unit = size / 512;
  const lightX = Math.cos(light);
  const lightY = Math.sin(light);
  const wall = (DISH_RADIUS.rim - DISH_RADIUS.substrate) * 512;
  canvas.scan(canvas.middle, side / 2, (at, x, y) => {
    const radius = Math.sqrt(x * x + y * y);
    // In drawing units: 0 at the outer edge of the rim, and negative within it.
    const out = (radius - DISH_RADIUS.rim * size) / unit;
    if (out < -wall - 12 || out > 24) return;
    const facing = (x * lightX + y * lightY) / radius;
    const streak = noise(start + (5 * x) / radius, start + (5 * y) / radius);
    const broken = roughNoise(start + x / unit / 9, y / unit / 9);
    const line = (where: number, width: number): number =>
      Math.exp(-(((out - where) / width) ** 2));
    const plastic = clamp(0.5 - out * unit) * clamp((out + wall + 3) / 4);
    canvas.paint(at, BLACK, (0.26 - 0.1 * facing) * line(-1 - 5 * facing, 9 - 3 * facing));
    canvas.paint(at, PLASTIC, plastic * (0.2 + 0.09 * streak + 0.16 * line(-4, 4)));
    canvas.paint(at, BLACK, 0.3 * line(-6.5 + facing, 1.1) + 0.24 * line(0.4, 1));
    canvas.paint(at, BLACK, 0.16 * line(-13 + 2 * facing, 1.6));
    const shine = 0.16 + 0.16 * streak + 0.05 * broken + 0.7 * facing ** 8;
    canvas.paint(at, WHITE, shine * (line(-2, 1.1) + 0.6 * line(-9.5 + facing, 1)));
    const waterline = line(-wall - 5 + 2 * streak + broken, 0.9);
    canvas.paint(at, WHITE, waterline * Math.max(0, facing) ** 10 * clamp(0.55 + broken));
  });
  return canvas;
}
