import { z } from "zod";
import type { Monitored } from "../files/progress.js";
import { version } from "../files/version.js";
import { bridge } from "../tensor/bridge.js";
import { startEngine } from "../tensor/engine.js";
import { chooseRuntime, type Precision } from "../tensor/runtime.js";
import { cacheFolder } from "../tensor/setup/installation.js";
import { runtimeFields } from "./engine-options.js";
import { parseOptions } from "./options.js";

const optionsSchema = z.strictObject(runtimeFields);

export type SetupOptions = z.input<typeof optionsSchema> & Monitored;

export interface SetupResult {
  versions: { plumule: string; node: string; libtorch: string };
  libtorchFolder: string;
  cacheFolder: string;
  device: string;
  precision: Precision;
  threads: number;
}

/** Sets the engine up, as the first command that needs it otherwise does. */
export async function setup({
  onProgress,
  signal,
  ...given
}: SetupOptions = {}): Promise<SetupResult> {
  const options = parseOptions(optionsSchema, given);
  const { libtorch } = await startEngine({ onProgress, signal });
  const { device, precision } = chooseRuntime(options);
  return {
    versions: { plumule: version, node: process.versions.node, libtorch: libtorch.version },
    libtorchFolder: libtorch.folder,
    cacheFolder: cacheFolder(),
    device,
    precision,
    threads: bridge().hardware().threads,
  };
}
