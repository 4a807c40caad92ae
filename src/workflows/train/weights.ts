// Finds the weights that a run starts from: a file, or a download from Hugging Face.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { writeAtomic } from "../../files/atomic.js";
import { InputError, messageOf } from "../../files/errors.js";
import type { Monitored } from "../../files/progress.js";
import { type ModelCard, readModelCard } from "../../inference/model-card.js";
import { readSafetensorsHeader } from "../../nn/safetensors.js";
import { cacheFolder } from "../../tensor/setup/installation.js";
import { chooseDetector, FROM_SCRATCH } from "../../training/choose-detector.js";
import type { GivenRecipe } from "../../training/recipe.js";
import type { StartingWeights } from "../../training/starting-weights.js";

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*(?<!\.safetensors)$/;
/** For the first answer; the download itself may take as long as it needs. */
const ANSWER_SECONDS = 15;

/** `none` and a name on Hugging Face as they are, and a file's path from `folder` in full. */
export function resolveWeights(weights: string, folder = "."): string {
  const path = resolve(folder, weights);
  return weights === "none" || (HUB_NAME.test(weights) && !existsSync(path)) ? weights : path;
}

async function download(
  name: string,
  path: string,
  { onProgress, signal }: Monitored,
): Promise<void> {
  const url = `${process.env.HF_ENDPOINT || "https://huggingface.co"}/${name}/resolve/main/model.safetensors`;
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error("no answer")), ANSWER_SECONDS * 1000);
  try {
    const response = await fetch(url, {
      signal: AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]),
    });
    clearTimeout(timer);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const megabytes = Math.round(Number(response.headers.get("content-length")) / 1e6);
    onProgress?.({
      kind: "note",
      text: `Downloading ${name}${megabytes ? ` (${megabytes} MB)` : ""} from Hugging Face into ${cacheFolder()} (once).`,
    });
    await writeAtomic(path, new Uint8Array(await response.arrayBuffer()));
    await readSafetensorsHeader(path);
  } catch (error) {
    await rm(path, { force: true });
    throw new InputError(
      `${name} is no file here, and could not be downloaded (${messageOf(error)}). Either go online, ` +
        `or fetch ${url} elsewhere and give that file to --weights, or start from random weights with --weights none, ` +
        "or use a YOLO detector, which needs no download.",
      { cause: error },
    );
  } finally {
    clearTimeout(timer);
  }
}

/** The card of `weights`, as `resolveWeights` gave it, if it is one of our own models. */
export async function cardOfWeights(weights: string | undefined): Promise<ModelCard | undefined> {
  if (!weights || weights === "none" || HUB_NAME.test(weights)) return undefined;
  const { format } = (await readSafetensorsHeader(weights)).metadata;
  return format?.startsWith("plumule") ? readModelCard(weights) : undefined;
}

export async function findWeights(
  name: string,
  monitor: Monitored,
): Promise<StartingWeights | undefined> {
  if (name === "none") return undefined;
  if (!HUB_NAME.test(name)) return { name, path: name, card: await cardOfWeights(name) };
  const path = join(cacheFolder(), "weights", `${name}.safetensors`);
  if (!existsSync(path)) await download(name, path, monitor);
  return { name, path };
}

/** A run that leaves the detector to us must work offline too. Fetches what it would start from. */
export async function withDetectorAtHand(
  given: GivenRecipe,
  monitor: Monitored,
  warn: (text: string) => void,
): Promise<GivenRecipe> {
  if (given.detector || given.weights) return given;
  const { weights } = chooseDetector(given);
  try {
    await findWeights(weights, monitor);
    return given;
  } catch (error) {
    monitor.signal?.throwIfAborted();
    if (!(error instanceof InputError && HUB_NAME.test(weights))) throw error;
    warn(
      `${weights} could not be downloaded (${messageOf(error.cause)}), so this run trains ` +
        `${FROM_SCRATCH} from random weights. Online, the same minutes give a better model.`,
    );
    return { ...given, weights: "none" };
  }
}
