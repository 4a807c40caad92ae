import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { center, type LabeledBox } from "../../../boxes/box.js";
import { counted } from "../../../report/format.js";
import type { BoxEditor, Editable } from "../canvas/box-editor.js";
import { moved } from "../canvas/grips.js";
import type { Shown } from "../canvas/stage.js";
import { BoxEditorView } from "../canvas/views.js";
import { colorOf } from "../colors.js";
import { type Shortcuts, useShortcuts } from "../hooks.js";
import { IconButton } from "../parts/controls.js";
import { Notice } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { classes, project } from "../store.js";
import { ClassList } from "./classes.js";
import { Help } from "./help.js";
import { LockedLabels } from "./locked.js";
import type { PhotoWork } from "./photo-work.js";
import { Proposals } from "./proposals.js";

const drawnClass = signal(0);
let copied: LabeledBox[] = [];
const NONE: LabeledBox[] = [];
const NONE_SELECTED = new Set<LabeledBox>();

export function Editor(props: {
  work: PhotoWork;
  shown: Shown;
  /** While the next photo loads, keys must not act on this one. */
  isLeaving: boolean;
  /** Says which photo this is, and leads to its neighbours. */
  pager: ComponentChildren;
  onStep: (by: number) => void;
  onDone: () => void;
}): VNode {
  const { work, shown, isLeaving, onStep, onDone } = props;
  const editor = useRef<BoxEditor<LabeledBox>>(null);
  const [isHidden, setHidden] = useState(false);
  const { boxes, done } = work.saved.current.value;
  const [selected, proposals, names] = [work.selected.value, work.proposals.value, classes.value];
  const classId = Math.min(drawnClass.value, names.length - 1);
  const isLocked = project.value.locked !== undefined;

  const setClass = (id: number): void => {
    drawnClass.value = id;
    const chosen = work.selected.peek();
    if (chosen.size > 0 && !isLocked)
      work.change(new Map(Array.from(chosen, (box) => [box, { classId: id }])));
  };
  const remove = (): void => {
    if (work.selected.peek().size > 0) work.remove(work.selected.peek());
  };
  const finish = (): void => {
    if (!done) work.accept(proposals, true);
    onDone();
  };
  // Not when held down, nor on a photo without boxes: that would teach that it shows nothing.
  const finishByKey = ({ repeat }: KeyboardEvent): void => {
    if (!repeat && (done || work.shown.peek().length > 0)) finish();
  };
  const paste = (originals: LabeledBox[]): void => {
    if (originals.length === 0) return;
    const from = center(originals[0]!);
    const to = editor.current!.place ?? from;
    const copies = moved(originals, { x: to.x - from.x, y: to.y - from.y }, shown);
    work.add(Array.from(copies, ([{ classId }, box]) => ({ ...box, classId })));
  };
  const arrow = (x: number, y: number) => (event: KeyboardEvent) => {
    const step = event.shiftKey ? 10 : 1;
    if (selected.size > 0) work.change(moved(selected, { x: x * step, y: y * step }, shown));
    else if (x !== 0) onStep(x);
  };
  const editing: Shortcuts = {
    ...Object.fromEntries(names.slice(0, 9).map((_, id) => [id + 1, () => setClass(id)])),
    delete: remove,
    backspace: remove,
    enter: finishByKey,
    "ctrl+enter": finishByKey,
    "ctrl+c": selected.size > 0 ? () => (copied = [...selected]) : undefined,
    "ctrl+v": () => paste(copied),
    "ctrl+d": () => paste([...selected]),
    "ctrl+a": () => work.select(work.shown.value),
    "ctrl+z": (event) => (event.shiftKey ? work.redo() : work.undo()),
    "ctrl+y": () => work.redo(),
    arrowup: arrow(0, -1),
    arrowdown: arrow(0, 1),
  };
  useShortcuts({
    ...(!isLocked && !isLeaving && !isHidden && editing),
    arrowleft: arrow(-1, 0),
    arrowright: arrow(1, 0),
    h: () => setHidden(!isHidden),
  });

  const model: Editable<LabeledBox> = {
    boxes: isHidden ? NONE : work.shown.value,
    selected: isHidden ? NONE_SELECTED : selected,
    isLocked: isLocked || isLeaving || isHidden,
    newColor: colorOf(classId),
    lookOf: (box) => ({
      color: colorOf(box.classId),
      dashed: proposals.has(box),
      caption: `${names[box.classId]}${proposals.has(box) ? "?" : ""}`,
    }),
    select: (chosen) => work.select(chosen),
    add: (box) => work.add([{ ...box, classId }]),
    reshape: (changes) => work.change(changes),
    onDoubleClick: (box) =>
      !model.isLocked &&
      work.change(new Map([[box, { classId: (box.classId + 1) % names.length }]])),
  };
  const isEmpty = boxes.length + proposals.size === 0;
  const finishText =
    proposals.size > 0 ? "Accept and finish" : isEmpty ? "Mark as showing nothing" : "Mark done";
  return (
    <>
      <section class="column">
        <div class="toolbar">
          {props.pager}
          {done && (
            <span class="badge good">
              <Icon name="check" /> Done
            </span>
          )}
          {!done && boxes.length > 0 && <span class="badge warning">Unfinished</span>}
          <span class="push" />
          {isHidden && (
            <button onClick={() => setHidden(false)}>
              Show boxes <kbd>H</kbd>
            </button>
          )}
          <IconButton
            icon="undo"
            label="Undo (Ctrl+Z)"
            disabled={work.past.value.length === 0}
            onClick={() => work.undo()}
          />
          <IconButton
            icon="redo"
            label="Redo (Ctrl+Shift+Z)"
            disabled={work.future.value.length === 0}
            onClick={() => work.redo()}
          />
          <IconButton
            icon="trash"
            label="Delete the selected boxes (Delete)"
            disabled={selected.size === 0}
            onClick={remove}
          />
          <Help />
        </div>
        <BoxEditorView shown={shown} model={model} editor={editor} />
      </section>
      <aside class="right">
        <div class="scrolls">
          <ClassList boxes={boxes} current={classId} onChoose={setClass} />
          {isLocked ? <LockedLabels /> : <Proposals work={work} />}
          {work.saved.stored.value === work.first &&
            work.first.problems.map((text) => <Notice key={text} tone="warning" text={text} />)}
        </div>
        {!isLocked && (
          <section class="foot">
            <p class="soft small">
              {done
                ? `Done, with ${counted(boxes.length, "box", "boxes")}. Changes are saved as you make them.`
                : isEmpty
                  ? "Choose a class, then drag a box around each object, with its root or shoot."
                  : "The model learns only from photos marked done. Check that every object has a box."}
            </p>
            {done && (
              <button disabled={isLeaving} onClick={() => work.reopen()}>
                Mark as unfinished
              </button>
            )}
            <button class={isEmpty && !done ? "" : "primary"} disabled={isLeaving} onClick={finish}>
              {done ? "Next photo to label" : finishText} {(done || !isEmpty) && <kbd>Enter</kbd>}
            </button>
          </section>
        )}
      </aside>
    </>
  );
}
