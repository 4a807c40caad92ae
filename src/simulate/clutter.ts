import type { Random } from "../random/random.js";
import { mix, type Canvas, type Color } from "./canvas.js";
import { advance, DISH_RADIUS, FULL_TURN } from "./geometry.js";
import type { Oval, Strand } from "./growth.js";
import type { SimulationSettings } from "./options.js";
import { paintMeniscus, paintOval, paintStrand, shadeUnderOval } from "./shapes.js";
import { seedScale } from "./sowing.js";

const LINT: Color = [206, 208, 200];

/** Things that could be taken for a seed or a root. */
export function scatterClutter(
  canvas: Canvas,
  settings: SimulationSettings,
  light: number,
  random: Random,
): void {
  const unit = seedScale(settings);
  const some = (typical: number, low: number, high: number): Oval[] =>
    Array.from({ length: Math.round(settings.clutter * typical * random.uniform(0.5, 1.5)) }, () =>
      anywhere(canvas, DISH_RADIUS.grown, unit * random.logUniform(low, high), random),
    );
  for (const dust of some(40, 0.4, 1)) paintLump(canvas, dust, [150, 156, 150], light, random);
  for (const crumb of some(9, 1.2, 3.6)) {
    paintLump(canvas, crumb, mix([58, 44, 34], [164, 138, 100], random.uniform()), light, random);
  }
  for (const husk of some(3, 3.5, 6)) {
    const flake = { ...husk, halfWidth: husk.halfWidth * 0.45 };
    paintLump(canvas, flake, mix([124, 88, 52], [190, 164, 116], random.uniform()), light, random);
  }
  for (const drop of some(settings.substrate === "paper" ? 6 : 0, 2, 7)) {
    shadeUnderOval(canvas, drop, light + Math.PI, 0.16);
    paintMeniscus(canvas, drop, light, 0.45);
    paintMeniscus(canvas, drop, light + Math.PI, 0.2);
  }
  for (const start of some(5, 1, 3)) {
    const fibre: Strand = [{ ...start, radius: 0.5 * unit }];
    for (let heading = start.angle; fibre.length < 9; heading += random.normal(0, 0.45)) {
      fibre.push({ ...advance(fibre.at(-1)!, heading, start.halfLength), radius: 0.5 * unit });
    }
    paintStrand(canvas, fibre, [LINT, LINT], light, random.uniform(0.25, 0.6));
  }
}

/** The clods and grit that soil is made of. */
export function scatterCrumbs(canvas: Canvas, soil: Color, light: number, random: Random): void {
  for (let count = 0; count < 3200; count++) {
    const grit = random.chance(0.03);
    const halfLength = (canvas.width / 512) * random.logUniform(1.1, grit ? 2.8 : 6);
    const color = grit
      ? mix([120, 108, 92], [186, 178, 160], random.uniform())
      : mix(soil, [126, 102, 78], random.uniform(-0.35, 0.55));
    const crumb = anywhere(canvas, DISH_RADIUS.substrate - 0.004, halfLength, random);
    paintLump(canvas, crumb, color, light, random);
  }
}

function anywhere(canvas: Canvas, reach: number, halfLength: number, random: Random): Oval {
  const radius = reach * canvas.width * Math.sqrt(random.uniform());
  const { x, y } = advance(canvas.middle, random.uniform(0, FULL_TURN), radius);
  const halfWidth = halfLength * random.uniform(0.6, 0.95);
  return { x, y, angle: random.uniform(0, FULL_TURN), halfLength, halfWidth };
}

function paintLump(canvas: Canvas, oval: Oval, color: Color, light: number, random: Random): void {
  const marking = mix(color, [34, 26, 20], 0.55);
  const pattern = random.uniform(0, 200);
  shadeUnderOval(canvas, oval, light, 0.4);
  paintOval(canvas, oval, { color, marking, pattern, lumpiness: 0.4, taper: 0.2, gloss: 0 }, light);
}
