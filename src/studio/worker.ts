// The program of a child process: it runs the tasks that the server sends.
import type { ProgressEvent } from "../files/progress.js";
import type { Order, Reply } from "./child.js";
import { failureOf } from "./failure.js";
import { type TaskMonitor, tasks } from "./tasks.js";

const PROGRESS_MS = 200;

const stopping = new AbortController();
const stop = (): void => stopping.abort();
// A server that was killed leaves a training that saves itself and ends.
process.on("disconnect", stop).on("SIGINT", stop).on("SIGTERM", stop).on("SIGHUP", stop);

function reply(message: Reply): void {
  process.send!(message, () => undefined);
}

async function perform({ id, task, input }: Exclude<Order, "stop">): Promise<void> {
  let toldAt = -Infinity;
  const onProgress = (event: ProgressEvent): void => {
    if (event.kind === "progress") {
      if (performance.now() - toldAt < PROGRESS_MS) return;
      toldAt = performance.now();
    }
    reply({ id, event });
  };
  const monitor: TaskMonitor = {
    onProgress,
    onCourse: (course) => reply({ id, event: { kind: "course", course } }),
    signal: stopping.signal,
  };
  try {
    reply({ id, result: await tasks[task](input as never, monitor) });
  } catch (error) {
    reply({ id, failure: error === stopping.signal.reason ? "It was stopped." : failureOf(error) });
  }
}

process.on("message", (order: Order) => (order === "stop" ? stop() : void perform(order)));
