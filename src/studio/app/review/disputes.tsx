import type { VNode } from "preact";
import { counted } from "../../../report/format.js";
import { useAnswer } from "../hooks.js";
import { Notice } from "../parts/feedback.js";
import { call } from "../server.js";
import { baseName } from "../wording.js";

/** Warns where the results contradict the user's labels. `version` changes with the results. */
export function Disputes({ version }: { version: unknown }): VNode | null {
  const [worst, ...others] = useAnswer(() => call("disputes", {}), [version]).value ?? [];
  if (!worst) return null;
  const more = others.length > 0 ? ` They differ in ${counted(others.length, "more photo")}.` : "";
  return (
    <Notice
      tone="warning"
      text={`In ${baseName(worst.photo)} you labelled ${worst.labeled} as germinated, but these results have ${worst.scored}.${more} Correct the seeds, or label more photos and train for longer.`}
    />
  );
}
