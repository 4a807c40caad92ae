// The work that is too long or heavy for the server's own process.
import type { Detection } from "../boxes/box.js";
import type { Monitored } from "../files/progress.js";
import type { CheckResult } from "../workflows/check.js";
import { ProjectFolder } from "../workflows/project/folder.js";
import { Project } from "../workflows/project/project.js";
import type { Course } from "../workflows/project/run-record.js";
import type { ReviewStatistics } from "../workflows/project/statistics.js";

export interface TaskMonitor extends Monitored {
  onCourse?: (course: Course) => void;
}

export const tasks = {
  async check({ root }: { root: string }, monitor: TaskMonitor): Promise<CheckResult> {
    const { check } = await import("../workflows/check.js");
    return check({ data: root, onProgress: monitor.onProgress, signal: monitor.signal });
  },

  async train(
    { root, ...budget }: { root: string; run: number; minutes?: number },
    monitor: TaskMonitor,
  ): Promise<void> {
    const { trainProject } = await import("../workflows/project/train.js");
    await trainProject(await Project.open(root), { ...budget, ...monitor });
  },

  async score({ root }: { root: string }, { onProgress, signal }: TaskMonitor): Promise<void> {
    const { scoreProject } = await import("../workflows/project/score.js");
    await scoreProject(await Project.open(root), { onProgress, signal });
  },

  async detect(
    { model, paths, minScore }: { model: string; paths: string[]; minScore: number },
    { signal }: TaskMonitor,
  ): Promise<Detection[][]> {
    const { detectPhotos } = await import("../inference/detect-photos.js");
    const found: Detection[][] = [];
    for await (const photo of detectPhotos(model, paths, { minScore, signal }))
      found.push("error" in photo ? [] : photo.detections);
    return found;
  },

  async statistics({ root, stage }: { root: string; stage: number }): Promise<ReviewStatistics> {
    const { reviewStatistics } = await import("../workflows/project/statistics.js");
    return reviewStatistics(await ProjectFolder.open(root), stage);
  },
};

export type TaskName = keyof typeof tasks;
export type TaskInput<Name extends TaskName> = Parameters<(typeof tasks)[Name]>[0];
export type TaskResult<Name extends TaskName> = Awaited<ReturnType<(typeof tasks)[Name]>>;
