import { existsSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { PhotoStore } from "../augment/photo-store.js";
import type { Source, TrainingView } from "../augment/training-views.js";
import { patchesOf } from "../augment/view.js";
import type { Monitored } from "../files/progress.js";
import type { Step } from "../methods/method.js";
import { copyState, disposeState, type State, withPrefix } from "../nn/module.js";
import { Random } from "../random/random.js";
import { noGrad } from "../tensor/autograd.js";
import { dealt } from "../tensor/ranks.js";
import { type Batch, partOf } from "./batch.js";
import { checkpointFile, freshCheckpoint } from "./checkpoint.js";
import type { Exam, Examiner } from "./examiner.js";
import { deservesKeeping, type History, RunningMeans } from "./history.js";
import type { Learner } from "./learner.js";
import type { Plan } from "./plan.js";
import { type HiddenLabels, PseudoLabelLog } from "./pseudo-label-log.js";
import { LabeledSampler } from "./sampler.js";
import { type Budget, Clock, type ClockReading } from "./schedule.js";

const STRETCHES_IN_RUN = 100;
const EXAMS_IN_RUN = 10;
/** So that exams do not dominate a short run. Under a budget of time, either rest is enough. */
const BETWEEN_EXAMS = { steps: 100, examLengths: 30 };
const CHECKPOINT_SECONDS = 60;
/** For writing the model and its report. */
const CLOSING_SECONDS = 2;
const MOST_SETBACKS = 5;
/** The host queues this many steps for a GPU before it waits for their losses. */
const QUEUED_STEPS = 8;

export interface Run extends Monitored {
  plan: Plan;
  learner: Learner;
  examiner: Examiner;
  store: PhotoStore;
  budget: Budget;
  /** The `performance.now()` from which the budget counts. */
  startedAt: number;
  /** Read if it exists, and written every minute and on an interruption. */
  checkpointPath: string;
  /** Pseudo-labels are scored against these, for the report alone. */
  hiddenLabels?: HiddenLabels;
  /** Hears of each addition to the history, and of each exam. The last is of the kept weights. */
  watch?: (history: History, exam?: Exam) => void;
}

export interface Outcome {
  status: "finished" | "interrupted" | "diverged";
  clock: ClockReading;
  history: History;
  /** Of the kept weights, which `learner.average` now holds. */
  exam: Exam;
  /** Of the distilled student as the run left it, where the method has one. */
  distilledExam?: Exam;
  /** The last few regions that were pseudo-labelled. */
  pseudoLabeled: Source[];
}

function crosses(before: number, after: number, parts: number): boolean {
  return Math.floor(after * parts) > Math.floor(before * parts);
}

async function nextBatch(
  { learner, store }: Run,
  step: Step,
  labeled: TrainingView[],
  upcoming: TrainingView[],
): Promise<Batch> {
  const photosOf = (views: TrainingView[]): Parameters<PhotoStore["load"]>[0] =>
    views.flatMap(patchesOf).map(({ photo }) => photo);
  const added = (await learner.method.views?.(step)) ?? [];
  const plain = labeled.slice(0, Math.max(1, labeled.length - added.length));
  const kept = (await learner.method.restyle?.(step, plain)) ?? plain;
  const own = partOf({ views: [...kept, ...added], labeledCount: kept.length }, learner.ranks);
  const pixels = await store.load(photosOf(own.views));
  // These decode on sharp's threads while this step computes.
  void store.load(photosOf(dealt(upcoming.slice(0, kept.length), learner.ranks)));
  const isSound = (view: TrainingView): boolean =>
    photosOf([view]).every(({ path }) => pixels.has(path));
  const labeledCount = own.views.slice(0, own.labeledCount).filter(isSound).length;
  return { views: own.views.filter(isSound), labeledCount, pixels };
}

/** The one training loop. `best` is scratch space for the weights that it keeps. */
async function loop(run: Run, best: State): Promise<Outcome> {
  const { plan, learner, examiner, checkpointPath, onProgress, signal } = run;
  const { ranks, runtime } = learner;
  const { distilled } = learner.method;
  const state = new Map([...learner.state(), ...withPrefix("best", best)]);
  const resumes = existsSync(checkpointPath);
  const saved = resumes ? await checkpointFile.readContent(checkpointPath) : freshCheckpoint();
  if (resumes) {
    await checkpointFile.readWeightsInto(checkpointPath, state);
    learner.method.restore?.(saved.method);
  }
  const { history } = saved;
  const clock = new Clock(run.budget, run.startedAt, saved.clock);
  clock.reservedSeconds = CLOSING_SECONDS;
  const moment = (): { step: number; progress: number; seconds: number } => ({
    step: clock.steps,
    progress: clock.progress,
    seconds: clock.seconds,
  });
  const save = async (): Promise<void> => {
    if (ranks.rank > 0) return;
    const content = { clock: clock.read(), history, method: learner.method.save?.() };
    await checkpointFile.write(checkpointPath, content, state);
  };
  const score = (isThorough?: boolean, detector = learner.average): Promise<Exam> =>
    examiner.examine({ detector, runtime: { ...runtime, ranks } }, isThorough);
  let examSeconds = 1;
  const isRested = (): boolean => {
    const { step = 0, seconds = 0 } = history.exams.at(-1) ?? {};
    const hasWaited = clock.seconds - seconds >= BETWEEN_EXAMS.examLengths * examSeconds;
    return (
      clock.steps - step >= BETWEEN_EXAMS.steps ||
      ("seconds" in run.budget && ranks.gather(hasWaited).every(Boolean))
    );
  };
  const examine = async (): Promise<Exam | undefined> => {
    const started = clock.seconds;
    const exam = await score();
    const record = { ...moment(), map: exam.map, map50: exam.map50 };
    const closingExams = 1 + (distilled ? 2 : 1) * examiner.thoroughness;
    examSeconds = clock.seconds - started;
    clock.reservedSeconds = CLOSING_SECONDS + closingExams * examSeconds;
    history.exams.push(record);
    run.watch?.(history, exam);
    if (!deservesKeeping(record, history, examiner.unseen)) return undefined;
    history.best = record;
    copyState(best, learner.average.state());
    return exam;
  };

  const sampler = new LabeledSampler(plan);
  const means = new RunningMeans();
  const log = new PseudoLabelLog(plan.classes.length, run.hiddenLabels);
  let upcoming = sampler.views(clock.steps);
  const read = (): void => {
    const results = learner.read();
    if (results.some(({ losses }) => !losses)) history.setbacks++;
    for (const { losses, pseudoLabeled } of results) {
      if (losses) means.add(losses, pseudoLabeled);
      log.add(pseudoLabeled);
    }
  };
  const queuedSteps = runtime.device === "cpu" ? 1 : QUEUED_STEPS;
  // Any rank may die, so there is a checkpoint from the first step on.
  let savedAt = ranks.count > 1 ? -Infinity : clock.seconds;
  const goesOn = (): boolean =>
    clock.progress < 1 &&
    history.setbacks < MOST_SETBACKS &&
    !ranks.gather(signal?.aborted).some(Boolean);
  while (goesOn()) {
    const { steps: index, progress, plannedSteps } = clock;
    const step = {
      index,
      progress,
      plannedSteps,
      random: new Random(plan.recipe.seed, "method", index),
    };
    const batch = await nextBatch(run, step, upcoming, (upcoming = sampler.views(index + 1)));
    const partCount = learner.partCount;
    if (batch.views.length > 0 || ranks.count > 1)
      learner.learn(step, batch, 0.5 ** history.setbacks);
    if (learner.partCount > partCount) {
      const text = `${runtime.device} is short of memory, so each batch goes through in ${learner.partCount} parts.`;
      onProgress?.({ kind: "note", text });
    }
    clock.tick((spent) => Math.max(...ranks.gather(spent)));

    const endsStretch = crosses(progress, clock.progress, STRETCHES_IN_RUN);
    if (endsStretch || learner.unreadSteps >= queuedSteps) read();
    if (endsStretch && !means.isEmpty)
      history.stretches.push({ ...moment(), ...means.take(), tally: log.take() });
    if (endsStretch) run.watch?.(history);
    if (crosses(progress, clock.progress, EXAMS_IN_RUN) && clock.progress < 1 && isRested())
      await examine();
    const isSaveDue = clock.seconds - savedAt >= CHECKPOINT_SECONDS && learner.unreadSteps === 0;
    if (isSaveDue && clock.progress < 1) {
      await save();
      savedAt = clock.seconds;
    }
    onProgress?.({
      kind: "progress",
      task: "Training",
      fraction: clock.progress,
      secondsLeft: clock.secondsLeft,
      detail: describe(clock.steps, history, examiner.unseen),
    });
    // Lets Ctrl-C and timers through.
    await nextTurn();
  }

  read();
  const diverged = history.setbacks >= MOST_SETBACKS;
  const status = diverged ? "diverged" : clock.progress < 1 ? "interrupted" : "finished";
  // Before the last exam, which a run that was never interrupted would not have sat here.
  if (status === "interrupted") await save();
  const latest = await examine();
  copyState(learner.average.state(), best);
  const exam = latest && examiner.thoroughness === 1 ? latest : await score(true);
  run.watch?.(history, exam);
  const distilledExam = distilled && (await score(true, distilled.setTraining(false)));
  return { status, history, exam, distilledExam, pseudoLabeled: log.latest, clock: clock.read() };
}

function describe(steps: number, { stretches, best }: History, unseen: boolean): string {
  const losses = Object.values(stretches.at(-1)?.losses ?? {});
  return [
    `step ${steps}`,
    losses.length > 0 && `loss ${losses.reduce((sum, loss) => sum + loss).toFixed(2)}`,
    unseen && best && `mAP50 ${best.map50.toFixed(3)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Trains until the budget is spent, and leaves the best weights in `learner.average`. */
export async function runTraining(run: Run): Promise<Outcome> {
  const best = noGrad(
    () =>
      new Map(
        [...run.learner.average.state()].map(([name, tensor]) => [name, tensor.clone().keep()]),
      ),
  );
  try {
    return await loop(run, best);
  } finally {
    disposeState(best);
  }
}
