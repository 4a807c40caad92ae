import { basename } from "node:path";
import { z } from "zod";
import { germinatedClasses } from "../../datasets/class-meaning.js";
import { cardOfRun, modelInUse } from "../../workflows/project/runs.js";
import { currentInputs } from "../../workflows/project/scoring.js";
import { readSettings, saveSettings, settingsSchema } from "../../workflows/project/settings.js";
import * as sheets from "../../workflows/project/sheets.js";
import { JOB_NAMES } from "../session.js";
import { editing, nothing, reading, revised } from "./call.js";

const MOST_PROBLEMS = 500;
const OUTSIDE =
  "this is a link to a place outside the folder, so the studio leaves it out. Copy it in.";

export const photoCalls = {
  /** Small enough to ask for every second. It tells a tab what else has changed. */
  state: reading(nothing, async ({ project, jobs, versions }) => ({
    versions,
    classes: project.labels.classes,
    model: (await modelInUse(project.folder))?.run,
    inputs: await currentInputs(project),
    jobs: { check: jobs.check?.state, train: jobs.train?.state, score: jobs.score?.state },
    trainingRun: jobs.train?.input.run,
  })),

  photos: reading(nothing, ({ project: { folder, series, labels } }) => ({
    name: basename(folder.root),
    root: folder.root,
    series: series.map(({ name, shots }) => ({
      name,
      photos: shots.map(({ path }) => folder.nameOf(path)),
    })),
    locked: labels.locked,
    isConvertible: labels.foreign !== undefined,
  })),

  reopen: editing(nothing, async (session) => {
    await session.reopen();
    await session.jobs.check?.stop();
    delete session.jobs.check;
  }),

  check: reading(nothing, (session) => session.start("check", {})),

  problems: reading(nothing, ({ project, jobs }) => {
    const { folder, outsiders } = project;
    const all = [
      ...project.ownProblems(jobs.check?.result?.problems ?? []),
      ...outsiders.map((file) => ({ file, message: OUTSIDE, photo: undefined, fatal: false })),
    ];
    return {
      count: all.length,
      first: all.slice(0, MOST_PROBLEMS).map(({ file, photo = file, message, fatal }) => ({
        ...{ file: folder.nameOf(file), photo: folder.nameOf(photo), fatal },
        message: folder.shorten(message),
      })),
    };
  }),

  stop: reading(
    z.object({ job: z.enum(JOB_NAMES) }),
    ({ jobs }, { job }) => void jobs[job]?.stop(),
  ),

  settings: reading(nothing, ({ project }) => readSettings(project.folder)),

  saveSettings: editing(revised(settingsSchema), async (session, settings) => {
    const { folder } = session.project;
    const before = (await readSettings(folder)).value;
    const revision = await saveSettings(folder, settings);
    // Whether names hold frame numbers decides how photos sort into series.
    if (!before.interval !== !settings.value.interval) await session.reopen();
    return revision;
  }),

  /** What the form of settings needs to know of the classes and the photos. */
  trialFacts: reading(nothing, async ({ project: { folder, labels, series } }) => {
    const model = await modelInUse(folder);
    const classes = model ? (await cardOfRun(folder, model.run)).classes : labels.classes.value;
    const [first, second] = series[0]?.shots ?? [];
    return {
      classes,
      germinated: germinatedClasses(classes).map((id) => classes[id]!),
      firstFrames: [first?.frame ?? 0, second?.frame ?? 0] as const,
    };
  }),

  design: reading(nothing, ({ project }) => sheets.readDesign(project.folder)),

  saveDesign: editing(revised(sheets.sheetSchema), ({ project }, sheet) =>
    sheets.saveDesign(project.folder, sheet),
  ),

  judgeDesign: reading(nothing, async ({ project }) => {
    // Only now, since the first screen would wait for all that `trial` imports.
    const { judgeDesign } = await import("../../workflows/project/design-verdict.js");
    const { fault, ...verdict } = await judgeDesign(project);
    return { ...verdict, fault: fault && project.folder.shorten(fault) };
  }),

  regions: reading(nothing, ({ project }) => sheets.readDrawnRegions(project.folder)),

  foundRegions: reading(nothing, ({ project }) => sheets.readFoundRegions(project.folder)),

  saveRegions: editing(revised(sheets.regionsSchema), ({ project }, regions) =>
    sheets.saveRegions(project.folder, regions),
  ),
};
