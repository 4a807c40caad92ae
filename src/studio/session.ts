import { Adviser } from "../workflows/project/adviser.js";
import { Project } from "../workflows/project/project.js";
import { Child } from "./child.js";
import { Job } from "./job.js";
import type { TaskInput } from "./tasks.js";

export const JOB_NAMES = ["check", "train", "score"] as const;
export type JobName = (typeof JOB_NAMES)[number];

/** What one launch of the studio holds in memory. All that matters is on the disk. */
export class Session {
  readonly jobs: { [Name in JobName]?: Job<Name> } = {};
  readonly adviser = new Adviser((model, paths, minScore) =>
    this.helper.run("detect", { model, paths, minScore }),
  );
  /** Counters by which a tab knows what to fetch again. */
  readonly versions = { photos: 0, labels: 0 };
  private lastEdit: Promise<unknown> = Promise.resolve();
  #helper?: Child;

  constructor(public project: Project) {}

  /** A lasting process for short tasks, which keeps the engine loaded. */
  get helper(): Child {
    if (!this.#helper?.isAlive) this.#helper = new Child();
    return this.#helper;
  }

  /** Edits take turns, so that nothing comes between the check of a revision and the write. */
  edit<T>(work: () => Promise<T>): Promise<T> {
    const result = this.lastEdit.then(work);
    this.lastEdit = result.catch(() => undefined);
    return result;
  }

  /** Reads the folder again. Call it within an edit. */
  async reopen(): Promise<void> {
    this.project = await Project.open(this.project.folder.root);
    this.versions.photos++;
    this.versions.labels++;
  }

  /** Does nothing where such a job is under way. */
  start<Name extends JobName>(name: Name, input: Omit<TaskInput<Name>, "root">): void {
    if (this.jobs[name]?.isActive) return;
    const { folder } = this.project;
    const whole = { ...input, root: folder.root } as TaskInput<Name>;
    Object.assign(this.jobs, { [name]: new Job(name, whole, (text) => folder.shorten(text)) });
  }

  async close(): Promise<void> {
    await this.lastEdit;
    await Promise.all([
      ...JOB_NAMES.map(async (name) => this.jobs[name]?.stop()),
      this.#helper?.close(),
    ]);
  }
}
