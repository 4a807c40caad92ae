import sharp from "sharp";
import { Random } from "../random/random.js";
import { paintBench, paintRim, paintSubstrate } from "./backdrop.js";
import { expose, fog, type Exposure } from "./camera.js";
import { Canvas } from "./canvas.js";
import { DISH_RADIUS } from "./geometry.js";
import { seedlingAt } from "./growth.js";
import type { SeriesPlan, TrialPlan } from "./plan.js";
import { paintSeedlings, pickLook, type Look } from "./seedlings.js";

/** All that stays the same throughout a series. */
interface Stage {
  series: SeriesPlan;
  /** The direction towards the lamp, in radians. */
  light: number;
  exposure: Exposure;
  bench: Canvas;
  /** Painted over for each frame. */
  scene: Canvas;
  dishes: { substrate: Canvas; rim: Canvas; looks: Look[] }[];
}

/** One stage is kept per plan, so frames are quickest to render a series at a time. */
const lastStage = new WeakMap<TrialPlan, Stage>();

/** The photo of one frame as a JPEG. A frame planned as missing is drawn like a clear one. */
export function renderFrame(plan: TrialPlan, series: SeriesPlan, frame: number): Promise<Buffer> {
  let stage = lastStage.get(plan);
  if (stage?.series !== series) lastStage.set(plan, (stage = buildStage(plan, series)));
  const { settings, photoSize } = plan;
  const { state, shift } = series.frames[frame]!;
  const random = new Random(settings.seed, "photo", series.name, frame);
  const { scene } = stage;
  scene.cover(stage.bench, shift);
  for (const [index, dish] of series.dishes.entries()) {
    const { substrate, rim, looks } = stage.dishes[index]!;
    const pose = dish.poses[frame]!;
    scene.stamp(substrate, pose);
    scene.stamp(rim, { ...pose, angle: 0 });
    const seedlings = dish.seeds.flatMap((seed, place) => {
      const seedling = seedlingAt(settings, seed, pose, frame);
      return seedling ? [{ ...seedling, look: looks[place]! }] : [];
    });
    paintSeedlings(scene, seedlings, stage.light, settings.substrate === "paper");
    if (state === "fogged") fog(scene, pose, DISH_RADIUS.rim * settings.size, random);
  }
  const photo = expose(scene, flicker(stage.exposure, state === "dark", random), random);
  return sharp(photo, { raw: { ...photoSize, channels: 3 } })
    .jpeg({ quality: 86 })
    .toBuffer();
}

function buildStage({ settings, photoSize }: TrialPlan, series: SeriesPlan): Stage {
  const random = new Random(settings.seed, "stage", series.name);
  const light = random.normal(-2.2, 0.5);
  const brightness = random.uniform(0.98, 1.16);
  const warmth = random.normal(0, 0.03);
  return {
    series,
    light,
    exposure: {
      gains: [brightness * (1 + warmth), brightness, brightness * (1 - warmth)],
      hotspot: { x: 0.5 + 0.22 * Math.cos(light), y: 0.5 + 0.22 * Math.sin(light) },
      falloff: random.uniform(0.25, 0.5),
      softness: random.uniform(0.06, 0.12),
      grain: random.uniform(2, 3.2),
    },
    scene: new Canvas(photoSize.width, photoSize.height),
    bench: paintBench(photoSize, settings.size, random),
    dishes: series.dishes.map((dish) => ({
      rim: paintRim(settings.size, light, random),
      looks: dish.seeds.map(() => pickLook(random)),
      substrate: paintSubstrate(settings, light, random),
    })),
  };
}

/** One frame's departure from the usual light and focus. */
function flicker(usual: Exposure, dark: boolean, random: Random): Exposure {
  const brightness = dark ? random.uniform(0.015, 0.04) : Math.exp(random.normal(0, 0.05));
  const warmth = random.normal(0, 0.015);
  const [red, green, blue] = usual.gains;
  return {
    ...usual,
    gains: [red * brightness * (1 + warmth), green * brightness, blue * brightness * (1 - warmth)],
    hotspot: { x: random.normal(usual.hotspot.x, 0.05), y: random.normal(usual.hotspot.y, 0.05) },
    softness: usual.softness * random.uniform(0.7, 1.5),
  };
}
