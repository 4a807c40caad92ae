// Which methods run on which detectors. Nothing here loads the engine.
import { type Capability, capabilitiesOf } from "../detectors/capabilities.js";
import { type DetectorName, detectorNames } from "../detectors/names.js";
import { InputError } from "../files/errors.js";
import type { MethodConfig } from "./config.js";
import { type MethodName, methodNames } from "./names.js";

/** A method needs all the capabilities of one of its `routes`. */
const NEEDS: Partial<Record<MethodName, { what: string; routes: Capability[][] }>> = {
  "soft-teacher": {
    what: "many overlapping guesses at each object",
    routes: [
      ["doubt", "regions"],
      ["doubt", "dense"],
    ],
  },
  "dense-teacher": { what: "a prediction at every location", routes: [["dense"]] },
  "efficient-teacher": { what: "a loss for doubtful boxes", routes: [["doubt"]] },
  "kd-ssgd": { what: "feature maps", routes: [["features"]] },
};

export function isCompatible(method: MethodName, detector: DetectorName): boolean {
  const offered = capabilitiesOf(detector);
  const { routes = [[]] } = NEEDS[method] ?? {};
  return routes.some((route) => route.every((capability) => offered.includes(capability)));
}

/** Refuses a method that cannot run on a detector, and names the pairs that would. */
export function requireCompatible(
  method: MethodName | Pick<MethodConfig, "kind">,
  detector: DetectorName,
): void {
  const name = typeof method === "string" ? method : method.kind;
  if (isCompatible(name, detector)) return;
  const detectors = detectorNames.filter((other) => isCompatible(name, other));
  const methods = methodNames.filter((other) => isCompatible(other, detector));
  throw new InputError(
    `${name} needs ${NEEDS[name]!.what}, which ${detector} lacks.\n` +
      `${name} works with --detector ${detectors.join(", ")}.\n` +
      `${detector} works with --method ${methods.join(", ")}.`,
  );
}
