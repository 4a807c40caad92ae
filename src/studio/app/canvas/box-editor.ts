import { type Box, clipBox, distance, intersection, type Point } from "../../../boxes/box.js";
import { boxAt, boxBetween, cursorOf, type Grip, gripAt, moved, stretched } from "./grips.js";
import {
  type Look,
  paintBoxes,
  paintCaption,
  paintGuides,
  paintHandles,
  rectangleOf,
} from "./paint.js";
import type { Stage } from "./stage.js";

/** In screen pixels: how near an edge grips it, and the least that is a drag or a box. */
const REACH_PX = 6;
const LEAST_PX = 4;

/** Boxes are told apart by identity, and never changed in place. */
export interface Editable<B extends Box> {
  boxes: readonly B[];
  selected: ReadonlySet<B>;
  lookOf: (box: B) => Look;
  /** Of a box being drawn. */
  newColor: string;
  /** By default, only the box under the pointer shows its caption. */
  showsCaptions?: boolean;
  isLocked?: boolean;
  select: (boxes: B[]) => void;
  add: (box: Box) => void;
  reshape: (changes: Map<B, Box>) => void;
  onDoubleClick?: (box: B) => void;
}

type Gesture<B> = { from: Point; isDragging?: boolean } & (
  | { kind: "pan" | "draw" | "gather" }
  | { kind: "move"; box: B }
  | { kind: "stretch"; box: B; grip: Grip }
);

/** Draws, selects, moves and resizes boxes on a stage. It reports a change when the drag ends. */
export class BoxEditor<B extends Box> {
  /** While Space is held, any drag pans. */
  isPanKeyDown = false;
  private gesture?: Gesture<B>;
  /** On the screen. */
  private pointer?: Point;

  constructor(
    readonly stage: Stage,
    private model: Editable<B>,
  ) {
    const { host, painters } = stage;
    painters.marks = (context) => this.paintResting(context);
    painters.pointer = (context) => this.paintActive(context);
    host.addEventListener("pointerdown", (event) => this.press(event));
    host.addEventListener("pointermove", (event) => this.move(event));
    host.addEventListener("pointerup", (event) => this.release(event));
    host.addEventListener("pointercancel", () => this.cancel());
    host.addEventListener("pointerleave", () => {
      this.pointer = undefined;
      stage.redraw("pointer");
    });
    host.addEventListener(
      "dblclick",
      () => this.hovered && this.model.onDoubleClick?.(this.hovered),
    );
  }

  /** Of the pointer, in the photo. */
  get place(): Point | undefined {
    return this.pointer && this.stage.toPhoto(this.pointer);
  }

  private get hovered(): B | undefined {
    const { place, stage, model } = this;
    return place && boxAt(model.boxes, place, REACH_PX / stage.scale);
  }

  update(model: Editable<B>): void {
    const { boxes, selected } = this.model;
    this.model = model;
    if (boxes !== model.boxes || selected !== model.selected) this.stage.redraw("marks");
    this.stage.redraw("pointer");
  }

  /** Abandons a drag. */
  cancel(): void {
    this.gesture = undefined;
    this.stage.redraw("pointer");
  }

  private gestureAt(event: PointerEvent): Gesture<B> {
    const from = this.stage.toPhoto(this.pointer!);
    if (event.buttons > 1 || this.isPanKeyDown || this.model.isLocked) return { kind: "pan", from };
    if (event.shiftKey) return { kind: "gather", from };
    if (event.ctrlKey || event.metaKey || event.altKey) return { kind: "draw", from };
    const { hovered } = this;
    const { selected } = this.model;
    for (const box of [...(selected.size === 1 ? selected : []), ...(hovered ? [hovered] : [])]) {
      const grip = gripAt(box, from, REACH_PX / this.stage.scale);
      if (grip) return { kind: "stretch", from, box, grip };
    }
    return hovered ? { kind: "move", from, box: hovered } : { kind: "draw", from };
  }

  private press(event: PointerEvent): void {
    if (!this.stage.shown) return;
    this.stage.host.setPointerCapture(event.pointerId);
    this.pointer = this.stage.onScreen(event);
    const gesture = (this.gesture = this.gestureAt(event));
    const isGroupMove = gesture.kind === "move" && this.model.selected.has(gesture.box);
    if ("box" in gesture && !isGroupMove) this.model.select([gesture.box]);
  }

  private move(event: PointerEvent): void {
    const { stage, gesture } = this;
    const pointer = (this.pointer = stage.onScreen(event));
    if (gesture) {
      const from = stage.toScreen(gesture.from);
      gesture.isDragging ||= distance(pointer, from) >= LEAST_PX;
      if (gesture.kind === "pan") stage.pan(pointer.x - from.x, pointer.y - from.y);
    }
    const shown = gesture ?? this.gestureAt(event);
    const cursors = { pan: "grab", move: "move", draw: "crosshair", gather: "default" };
    stage.host.style.cursor = shown.kind === "stretch" ? cursorOf(shown.grip) : cursors[shown.kind];
    stage.redraw("pointer");
  }

  private release(event: PointerEvent): void {
    const { gesture, model } = this;
    this.pointer = this.stage.onScreen(event);
    const [changes, dragged, { hovered }] = [this.changes(), this.draggedBox(), this];
    this.cancel();
    if (!gesture || gesture.kind === "pan") return;
    if (gesture.kind === "gather" && dragged) {
      model.select([
        ...model.selected,
        ...model.boxes.filter((box) => intersection(box, dragged) > 0),
      ]);
    } else if (gesture.kind === "gather") {
      const others = [...model.selected].filter((box) => box !== hovered);
      model.select(hovered && !model.selected.has(hovered) ? [...others, hovered] : others);
    } else if (dragged && this.isSizeable(dragged)) model.add(dragged);
    else if (changes.size > 0) model.reshape(changes);
    else model.select("box" in gesture ? [gesture.box] : []);
  }

  private isSizeable({ x1, y1, x2, y2 }: Box): boolean {
    return Math.min(x2 - x1, y2 - y1) * this.stage.scale >= LEAST_PX;
  }

  /** The box that is being drawn, or that gathers others. */
  private draggedBox(): Box | undefined {
    const { gesture, pointer, stage } = this;
    if (!gesture?.isDragging || !pointer || !["draw", "gather"].includes(gesture.kind))
      return undefined;
    return clipBox(boxBetween(gesture.from, stage.toPhoto(pointer)), stage.shown!);
  }

  /** Where the drag so far puts each box that it has hold of. */
  private changes(): Map<B, Box> {
    const { gesture, pointer, stage } = this;
    if (!gesture?.isDragging || !pointer) return new Map();
    const to = stage.toPhoto(pointer);
    const by = { x: to.x - gesture.from.x, y: to.y - gesture.from.y };
    if (gesture.kind === "move") return moved(this.model.selected, by, stage.shown!);
    if (gesture.kind !== "stretch") return new Map();
    const box = clipBox(stretched(gesture.box, gesture.grip, by), stage.shown!);
    return new Map(this.isSizeable(box) ? [[gesture.box, box]] : []);
  }

  private paintWithCaptions(
    context: CanvasRenderingContext2D,
    boxes: [Box, Look][],
    captioned: boolean,
  ): void {
    paintBoxes(context, this.stage, boxes);
    for (const [box, look] of captioned ? boxes : []) {
      const [x, y] = rectangleOf(this.stage, box);
      paintCaption(context, { x, y: y - 2 }, look);
    }
  }

  private paintResting(context: CanvasRenderingContext2D): void {
    const { boxes, selected, lookOf, showsCaptions = false } = this.model;
    const resting = boxes.filter((box) => !selected.has(box));
    this.paintWithCaptions(
      context,
      resting.map((box) => [box, lookOf(box)]),
      showsCaptions,
    );
  }

  private paintActive(context: CanvasRenderingContext2D): void {
    const { stage, gesture, pointer } = this;
    const { selected, lookOf, newColor, isLocked } = this.model;
    const hovered = gesture ? undefined : this.hovered;
    const changes = this.changes();
    const isDrawing = gesture ? gesture.kind === "draw" : !hovered && !isLocked;
    if (pointer && isDrawing) paintGuides(context, stage, pointer);
    const active = Array.from(selected, (box): [Box, Look] => [
      changes.get(box) ?? box,
      lookOf(box),
    ]);
    const lit =
      hovered && !selected.has(hovered)
        ? [...active, [hovered, lookOf(hovered)] as [Box, Look]]
        : active;
    context.globalAlpha = 0.3;
    // One box is plain from its handles, and a tint would hide the colour of a root.
    for (const [box, { color }] of active.length > 1 ? active : []) {
      context.fillStyle = color;
      context.fillRect(...rectangleOf(stage, box));
    }
    context.globalAlpha = 1;
    this.paintWithCaptions(context, lit, lit.length <= 2);
    if (active.length === 1) paintHandles(context, stage, active[0]![0]);
    const dragged = this.draggedBox();
    const look = gesture?.kind === "draw" ? { color: newColor } : { color: "#fff", dashed: true };
    if (dragged) paintBoxes(context, stage, [[dragged, look]]);
  }
}
