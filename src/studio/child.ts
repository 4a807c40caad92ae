import { fork } from "node:child_process";
import { getPriority, setPriority } from "node:os";
import { InputError } from "../files/errors.js";
import type { ProgressEvent } from "../files/progress.js";
import type { Course } from "../workflows/project/run-record.js";
import type { TaskInput, TaskName, TaskResult } from "./tasks.js";

export type TaskEvent = ProgressEvent | { kind: "course"; course: Course };
export type Order = { id: number; task: TaskName; input: unknown } | "stop";
export type Reply = { id: number } & (
  { event: TaskEvent } | { result: unknown } | { failure: string }
);

const CRASHED =
  "The work ended unexpectedly, perhaps for lack of memory. Close other programs and try again.";

/** A process that runs tasks. */
export class Child {
  readonly ended: Promise<void>;
  private readonly process = fork(new URL("./worker.js", import.meta.url), {
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  private readonly listeners = new Map<number, (reply: Reply) => void>();
  private orders = 0;

  /** The higher its `niceness`, the more it gives way to the browser and the server. */
  constructor(niceness = 0) {
    if (this.process.pid) setPriority(this.process.pid, Math.max(getPriority(), niceness));
    this.ended = new Promise((resolve) => {
      const end = (): void => {
        for (const [id, listener] of this.listeners) listener({ id, failure: CRASHED });
        resolve();
      };
      this.process.on("exit", end).on("error", end);
    });
    this.process.on("message", (reply: Reply) => this.listeners.get(reply.id)?.(reply));
  }

  get isAlive(): boolean {
    return this.process.connected;
  }

  run<Name extends TaskName>(
    task: Name,
    input: TaskInput<Name>,
    onEvent?: (event: TaskEvent) => void,
  ): Promise<TaskResult<Name>> {
    const id = this.orders++;
    return new Promise((resolve, reject) => {
      this.listeners.set(id, (reply) => {
        if ("event" in reply) return onEvent?.(reply.event);
        this.listeners.delete(id);
        if ("failure" in reply) reject(new InputError(reply.failure));
        else resolve(reply.result as TaskResult<Name>);
      });
      this.process.send({ id, task, input } satisfies Order);
    });
  }

  /** Asks its tasks to end at their next safe point. */
  stop(): void {
    if (this.isAlive) this.process.send("stop" satisfies Order);
  }

  /** Stops its tasks, and waits for the process to end. */
  close(): Promise<void> {
    if (this.isAlive) this.process.disconnect();
    return this.ended;
  }
}
