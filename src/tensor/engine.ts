import { availableParallelism } from "node:os";
import type { Monitored } from "../files/progress.js";
import { attachBridge, type Bridge } from "./bridge.js";
import { attachGraphs, type GraphAddon } from "./graph.js";
import { requireAddon } from "./setup/compile.js";
import { findOrInstallEngine, type Installation, loadAddon } from "./setup/installation.js";
import { Tensor } from "./tensor.js";

let starting: Promise<Installation> | undefined;

async function start(monitor: Monitored): Promise<Installation> {
  const installation = await findOrInstallEngine(monitor);
  // Read first: under OMP_PROC_BIND, loading libtorch pins this thread to one core.
  const allowedCores = availableParallelism();
  const loaded = requireAddon<Bridge>(installation.bridge, installation.libtorch);
  loaded.setWrapper((handle) => new Tensor(handle));
  // libtorch counts the machine's physical cores, even where this process may use fewer.
  loaded.setThreads(Math.min(loaded.hardware().threads, allowedCores));
  attachBridge(loaded);
  if (loaded.hardware().gpus > 0) {
    const graphs = await loadAddon<GraphAddon>("graphs", installation.libtorch, monitor);
    if (typeof graphs !== "string") attachGraphs(graphs);
    else {
      const text = `Small networks will be slower on the GPU, without CUDA graphs. Set CUDA_HOME to a CUDA toolkit to have them.\n${graphs}`;
      monitor.onProgress?.({ kind: "warning", text });
    }
  }
  return installation;
}

/** Loads libtorch, setting it up first if this computer has not run Plumule before. */
export function startEngine(monitor: Monitored = {}): Promise<Installation> {
  starting ??= start(monitor).catch((error: unknown) => {
    starting = undefined;
    throw error;
  });
  return starting;
}
