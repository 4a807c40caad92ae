// SmallTeacher. A trained model becomes a teacher that hardly changes. It labels photos by test-time
// augmentation and fusion at calibrated thresholds, and the student sees them only flipped.
import { buildDetector } from "../detectors/build.js";
import { copyState, type Module } from "../nn/module.js";
import { noGrad } from "../tensor/autograd.js";
import { foreachLerp_ } from "../tensor/operators.generated.js";
import { Tensor } from "../tensor/tensor.js";
import type { SmallTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { type Round, Rounds } from "./rounds.js";

const MOST_PHOTOS = 2000;
const FLIPS_ONLY = { zoom: 1, stretch: 1, color: 0, mosaic: 0, mixup: 0, filters: 0 };

interface Saved {
  round: Round;
  /** The progress at which the teacher last moved; null before it was first copied. */
  movedAt: number | null;
}

/** Turns the parameters into buffers, which the loop saves and does not train. */
function freeze(network: Module): void {
  for (const [, module] of network.modules()) {
    for (const [field, value] of Object.entries(module)) {
      if (!(value instanceof Tensor)) continue;
      Reflect.set(module, field, value.detach().keep());
      value.dispose();
    }
  }
}

export function smallTeacher(config: SmallTeacherConfig, context: MethodContext): Method<Saved> {
  const { student, networks, runtime } = context;
  const teacher = buildDetector(networks.student).place(runtime).setTraining(false);
  freeze(teacher);
  const augmentation = { ...context.augmentation, ...FLIPS_ONLY };
  const rounds = new Rounds(
    { ...context, teacher },
    { ...config, mostPhotos: MOST_PHOTOS, augmentation },
  );
  let movedAt: Saved["movedAt"] = null;

  /** Only the start of a round reads the teacher, so it moves then, by the time that has passed. */
  function moveTeacher(progress: number): void {
    if (movedAt === null) copyState(teacher.state(), context.teacher.state());
    else {
      const kept = (1 - config.teacherDrift) ** ((progress - movedAt) / (1 - config.burnIn));
      const [own, learnt] = [teacher.state().values(), student.state().values()];
      noGrad(() => foreachLerp_([...own], [...learnt], 1 - kept));
    }
    movedAt = progress;
  }

  return {
    modules: { slowTeacher: teacher },
    async views(step) {
      if (step.progress < config.burnIn || rounds.viewCount === 0) return [];
      if (step.index >= rounds.current.until) {
        moveTeacher(step.progress);
        await rounds.begin(step);
      }
      return rounds.views(step.random);
    },
    save: () => ({ round: rounds.current, movedAt }),
    restore: (saved) => ({ round: rounds.current, movedAt } = saved),
  };
}
