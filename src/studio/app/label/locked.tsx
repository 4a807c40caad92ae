import type { VNode } from "preact";
import { ActionButton } from "../parts/controls.js";
import { Notice } from "../parts/feedback.js";
import { call } from "../server.js";
import { project } from "../store.js";

const CONVERSION =
  "You can train on them as they are. To edit them, convert them to YOLO boxes, without outlines or crowd regions. The original files move to plumule-studio/original-labels.";

export function LockedLabels(): VNode {
  const { locked = "", isConvertible } = project.value;
  if (!isConvertible) return <Notice tone="warning" text={locked} />;
  return (
    <Notice text={`${locked} ${CONVERSION}`}>
      <ActionButton action={() => call("convertLabels", {}).then(() => location.reload())}>
        Convert to YOLO
      </ActionButton>
    </Notice>
  );
}
