// Fills a new detector from one of our own models, or its backbone from ImageNet weights.
import { findClass } from "../datasets/merge.js";
import { resNetName } from "../detectors/backbones/resnet.js";
import type { Detector } from "../detectors/detector.js";
import { InputError } from "../files/errors.js";
import type { ModelCard } from "../inference/model-card.js";
import { disposeState, type State } from "../nn/module.js";
import { readSafetensors } from "../nn/safetensors.js";
import { noGrad } from "../tensor/autograd.js";

export interface StartingWeights {
  /** As the user or the default named them. */
  name: string;
  path: string;
  /** Absent for a backbone's weights. */
  card?: ModelCard;
}

const NAMES_LISTED = 12;

function listed(tensors: readonly string[]): string {
  const layers = [...new Set(tensors.map((name) => name.replace(/(\.(conv|bn))?\.[^.]*$/, "")))];
  const more = layers.length > NAMES_LISTED ? ` and ${layers.length - NAMES_LISTED} more` : "";
  return layers.slice(0, NAMES_LISTED).join(", ") + more;
}

function asBackbone(foreign: State): State {
  return new Map(
    [...foreign].flatMap(([name, tensor]) => {
      const own = resNetName(name);
      return own ? [[`backbone.${own}`, tensor] as const] : [];
    }),
  );
}

/** Copies what fits, with classes matched by name. Returns sentences on what was left out. */
export async function loadStartingWeights(
  detector: Detector,
  classes: readonly string[],
  { name, path, card }: StartingWeights,
): Promise<string[]> {
  const file = await readSafetensors(path);
  try {
    const source = card ? file : asBackbone(file);
    const wanted = [...detector.state()].filter(
      ([tensor]) => card ?? tensor.startsWith("backbone."),
    );
    const known = card?.classes ?? [];
    const asKnown = classes.map((each) => known[findClass(known, each)] ?? each);
    const unfilled = wanted.filter(([tensor, target]) => {
      const from = source.get(tensor);
      const rows = detector.rowNames(tensor, asKnown);
      const fixed = rows ? 1 : 0;
      if (from?.shape.slice(fixed).join() !== target.shape.slice(fixed).join()) return true;
      noGrad(() => {
        if (!rows) return void target.copy_(from);
        const knownRows = detector.rowNames(tensor, known)!;
        rows.forEach(
          (row, at) =>
            knownRows.includes(row) &&
            target.select(0, at).copy_(from.select(0, knownRows.indexOf(row))),
        );
      });
      return false;
    });
    if (unfilled.length >= wanted.length / 2) {
      throw new InputError(
        `${name}: these weights do not fit this detector. Give --weights a Plumule model, ` +
          "a ResNet of the backbone's depth as timm saves it, or none.",
      );
    }
    const filled = new Set(wanted.map(([tensor]) => tensor));
    const parts: [string, string][] = [
      ["Not in it, or of another shape, and so random", listed(unfilled.map(([tensor]) => tensor))],
      [
        "Not used from it",
        listed([...source.keys()].filter((tensor) => card && !filled.has(tensor))),
      ],
      ["New classes", card ? asKnown.filter((each) => !known.includes(each)).join(", ") : ""],
      ["Classes dropped", known.filter((each) => !asKnown.includes(each)).join(", ")],
    ];
    return parts.filter(([, names]) => names).map(([what, names]) => `${what}: ${names}.`);
  } finally {
    disposeState(file);
  }
}
