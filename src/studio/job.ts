import { randomUUID } from "node:crypto";
import { messageOf } from "../files/errors.js";
import type { Course } from "../workflows/project/run-record.js";
import { Child, type TaskEvent } from "./child.js";
import type { TaskInput, TaskName, TaskResult } from "./tasks.js";

/**
 * A training's budget is wall time, so it yields only a little: at 10, one other busy program would
 * leave it a tenth of a core, and the user a far worse model.
 */
const NICENESS = { awaited: 3, unasked: 15 };

export interface JobState {
  /** Tells it from the job before. */
  id: string;
  status: "running" | "stopping" | "finished" | "stopped" | "failed";
  progress?: Extract<TaskEvent, { kind: "progress" }>;
  notes: string[];
  course?: Course;
  failure?: string;
}

/** One long task in a process of its own. It belongs to the server, so it outlives any tab. */
export class Job<Name extends TaskName> {
  readonly state: JobState = { id: randomUUID(), status: "running", notes: [] };
  result?: TaskResult<Name>;
  private readonly child: Child;

  constructor(
    task: Name,
    readonly input: TaskInput<Name>,
    shorten: (message: string) => string,
  ) {
    this.child = new Child(task === "check" ? NICENESS.unasked : NICENESS.awaited);
    const { state } = this;
    const hear = (event: TaskEvent): void => {
      if (event.kind === "progress") state.progress = event;
      else if (event.kind === "course") state.course = event.course;
      else state.notes.push(shorten(event.text));
    };
    const end = (status: JobState["status"]): void => {
      state.status = state.status === "stopping" ? "stopped" : status;
      void this.child.close();
    };
    this.child.run(task, input, hear).then(
      (result) => {
        this.result = result;
        end("finished");
      },
      (error: unknown) => {
        state.failure = shorten(messageOf(error));
        end("failed");
      },
    );
  }

  get isActive(): boolean {
    return this.state.status === "running" || this.state.status === "stopping";
  }

  /** Resolves once its work is saved and its process has ended. */
  stop(): Promise<void> {
    if (this.isActive) this.state.status = "stopping";
    this.child.stop();
    return this.child.ended;
  }
}
