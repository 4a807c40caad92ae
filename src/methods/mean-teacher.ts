// Mean Teacher (Tarvainen and Valpola 2017) for detection: on every step the averaged model labels
// a weak view, and the student learns those boxes on a strong view of the same ground.
import { UPRIGHT } from "../augment/patch.js";
import { drawView, type Source } from "../augment/training-views.js";
import { plainPatch, predictPatches } from "../inference/predict.js";

import type { MeanTeacherConfig } from "./config.js";
import { type Method, type MethodContext, unlabeledCount } from "./method.js";
import { randomWindow } from "./sightings.js";

export function meanTeacher(config: MeanTeacherConfig, context: MethodContext): Method {
  const { teacher, runtime, store, unlabeled, viewSide, augmentation } = context;
  // Wide enough for the strong view at its smallest zoom.
  const weakSide = Math.ceil(viewSide * augmentation.zoom);
  return {
    async views({ progress, random }) {
      if (progress < config.burnIn) return [];
      const count = unlabeledCount(context, config.unlabeledShare);
      const drawn = Array.from({ length: count }, () => random.pick(unlabeled));
      const pixels = await store.load(drawn);
      const weak = drawn
        .filter(({ path }) => pixels.has(path))
        .map((photo) => {
          const turn = { ...UPRIGHT, flipX: random.chance(0.5) };
          return plainPatch(photo, randomWindow(photo, weakSide, random), turn);
        });
      const found = predictPatches({ detector: teacher, runtime }, weak, pixels, config.minScore);
      const sources = weak.map(({ photo, source }, at): Source => {
        return { photo, region: source, boxes: found[at]!, ignored: [] };
      });
      return sources.map((source) => ({
        ...drawView(source, sources, viewSide, augmentation, random),
        weight: config.weight,
      }));
    },
  };
}
