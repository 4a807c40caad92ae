import { z } from "zod";
import { InputError } from "../../files/errors.js";
import { describeRun } from "../../workflows/project/run-record.js";
import { listRuns, newRun, useModel } from "../../workflows/project/runs.js";
import type { Session } from "../session.js";
import { editing, nothing, reading } from "./call.js";

const MOST_MINUTES = 7 * 24 * 60;
const oneRun = z.object({ run: z.int().positive() });

function clearTheWay({ jobs }: Session): void {
  if (jobs.train?.isActive) throw new InputError("A model is being trained already.");
  // Training slows several times over when it shares the cores.
  void jobs.check?.stop();
}

export const trainingCalls = {
  runs: reading(nothing, async ({ project: { folder } }) =>
    Promise.all((await listRuns(folder)).map((run) => describeRun(folder, run))),
  ),

  train: editing(
    z.object({ minutes: z.number().positive().max(MOST_MINUTES) }),
    async (session, { minutes }) => {
      clearTheWay(session);
      session.start("train", { run: await newRun(session.project.folder), minutes });
    },
  ),

  resume: editing(oneRun, async (session, { run }) => {
    if (!(await listRuns(session.project.folder)).includes(run))
      throw new InputError(`There is no model ${run}.`);
    clearTheWay(session);
    session.start("train", { run });
  }),

  useModel: editing(oneRun, ({ project }, { run }) => useModel(project.folder, run)),
};
