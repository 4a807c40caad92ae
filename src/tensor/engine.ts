import { availableParallelism } from "node:os";
import type { Monitored } from "../files/progress.js";
import { attachBridge, type Bridge } from "./bridge.js";
import { attachGraphs, type GraphAddon } from "./graph.js";
import { requireAddon } from "./setup/compile.js";
import { findOrInstallEngine, type Installation, loadAddon } from "./setup/installation.js";
import { Tensor } from "./tensor.js";

let starting: Promise<Installation> | undefined;

/**
 * How long an OpenMP thread spins before it sleeps. The usual hundredfold gains nothing on idle
 * cores, and on shared ones takes the time of the very thread, or decoder, that it waits for.
 */
const SPIN_COUNT = "3000";

/** OpenMP reads its variables as it loads. Programs that this one starts keep their own defaults. */
function loadBridge({ bridge, libtorch }: Installation): Bridge {
  const load = (): Bridge => requireAddon<Bridge>(bridge, libtorch);
  if (process.env.GOMP_SPINCOUNT ?? process.env.OMP_WAIT_POLICY) return load();
  process.env.GOMP_SPINCOUNT = SPIN_COUNT;
  try {
    return load();
  } finally {
    delete process.env.GOMP_SPINCOUNT;
  }
}

async function start(monitor: Monitored): Promise<Installation> {
  const installation = await findOrInstallEngine(monitor);
  // Read first: under OMP_PROC_BIND, loading libtorch pins this thread to one core.
  const allowedCores = availableParallelism();
  const loaded = loadBridge(installation);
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
