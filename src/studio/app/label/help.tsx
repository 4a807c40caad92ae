import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { useShortcuts } from "../hooks.js";

const HABITS = [
  ["Draw a box", "Drag"],
  ["Draw over another box", "Ctrl + drag"],
  ["Move or resize", "Drag a box or its edge"],
  ["Nudge", "Arrows, with Shift for 10 px"],
  ["Select several", "Shift + click or drag; Ctrl+A"],
  ["Class of the selected or next boxes", "1 to 9"],
  ["Switch a box's class", "Double-click"],
  ["Copy, and paste at the pointer", "Ctrl+C, Ctrl+V"],
  ["Delete", "Delete or Backspace"],
  ["Accept proposals", "A"],
  ["Undo, redo", "Ctrl+Z, Ctrl+Shift+Z"],
  ["Zoom", "Wheel, + and −; 0 fits"],
  ["Pan", "Space + drag, or right-drag"],
  ["Hide the boxes", "H"],
  ["Previous, next photo", "D, F; or ←, → with nothing selected"],
  ["Done, and on to the next", "Enter"],
];

export function Help(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = (): void => dialog.current!.showModal();
  useShortcuts({ "?": open });
  return (
    <>
      <button class="quiet" onClick={open}>
        Help <kbd>?</kbd>
      </button>
      <dialog ref={dialog} aria-label="Help">
        <h2>Labelling</h2>
        <p class="soft">
          Box every object in the photo, tightly and with its root or shoot: the model learns that
          whatever has no box is background.
        </p>
        <dl>
          {HABITS.map(([action, keys]) => (
            <div key={action}>
              <dt>{action}</dt>
              <dd>{keys}</dd>
            </div>
          ))}
        </dl>
        <button class="primary" onClick={() => dialog.current!.close()}>
          Close
        </button>
      </dialog>
    </>
  );
}
