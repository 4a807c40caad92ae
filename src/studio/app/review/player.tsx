import type { ComponentChildren, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { distance, type Point } from "../../../boxes/box.js";
import { hoursText } from "../../../report/trial/seed-status.js";
import type { ReviewedSeed } from "../../../workflows/project/review.js";
import { bitmapOf } from "../canvas/bitmaps.js";
import { paintCaption, RIM } from "../canvas/paint.js";
import type { Stage } from "../canvas/stage.js";
import { StageView } from "../canvas/views.js";
import { useAnswer, useShortcuts } from "../hooks.js";
import { IconButton } from "../parts/controls.js";
import { colorAt, type Film, placeOf } from "./seeds.js";

/** A whole time-lapse plays in about this long, within the limits on one frame's time. */
const PLAY_MS = { whole: 6000, leastFrame: 50, mostFrame: 350 };
const RING_RADII = 1.35;
const CLICK_PX = 4;

interface PlayerProps {
  film: Film;
  seeds: readonly ReviewedSeed[];
  stage: number;
  current: number;
  look: number;
  onLook: (look: number) => void;
  onSeed: (seed: number) => void;
  onAdd: (place: Point) => void;
  /** Stands beside the dish. */
  children: ComponentChildren;
}

function paintSeeds(
  context: CanvasRenderingContext2D,
  view: Stage,
  { film, seeds, stage, current }: PlayerProps,
): void {
  const look = film.photos.indexOf(view.shown!.photo);
  for (const { seed, outcomes } of look < 0 ? [] : seeds) {
    const place = placeOf(film, seed, look);
    if (!place) continue;
    const { x, y } = view.toScreen(place);
    const radius = Math.max(4, RING_RADII * place.radius * view.scale);
    const color = colorAt(outcomes?.[stage], film.looks[look]!);
    context.setLineDash(outcomes ? [] : [3, 4]);
    const strokes =
      seed === current
        ? [
            [RIM, 8],
            ["#fff", 6],
            [color, 3],
          ]
        : [
            [RIM, 3.5],
            [color, 1.75],
          ];
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    for (const [style, width] of strokes as [string, number][]) {
      context.strokeStyle = style;
      context.lineWidth = width;
      context.stroke();
    }
    if (seed === current)
      paintCaption(
        context,
        { x: x - 24, y: y - radius - 4 },
        { color: "#fff", caption: `Seed ${seed}` },
      );
  }
}

/** A drag pans, and anything shorter is a click. */
function listen(view: Stage, onClick: (place: Point) => void): void {
  let drag: { start: Point; held: Point } | undefined;
  view.host.addEventListener("pointerdown", (event) => {
    view.host.setPointerCapture(event.pointerId);
    drag = { start: view.onScreen(event), held: view.toPhoto(view.onScreen(event)) };
  });
  view.host.addEventListener("pointermove", (event) => {
    if (!drag) return;
    const [to, from] = [view.onScreen(event), view.toScreen(drag.held)];
    if (distance(to, drag.start) >= CLICK_PX) view.pan(to.x - from.x, to.y - from.y);
  });
  view.host.addEventListener("pointerup", (event) => {
    if (drag && distance(view.onScreen(event), drag.start) < CLICK_PX) onClick(drag.held);
    drag = undefined;
  });
}

/** A dish's time-lapse, with each seed ringed in the colour of its state at that time. */
export function Player(props: PlayerProps): VNode {
  const { film, look, onLook } = props;
  const last = film.looks.length - 1;
  const [isPlaying, setPlaying] = useState(false);
  const [isAdding, setAdding] = useState(false);
  const view = useRef<Stage>(null);
  const photo = film.photos[look]!;
  const shown = useAnswer(
    async () => ({ photo, bitmap: await bitmapOf(photo), ...film.size, focus: film.region }),
    [photo, film],
  );

  const click = useRef<(place: Point) => void>(null);
  click.current = (place) => {
    const { width, height } = film.size;
    if (isAdding && place.x >= 0 && place.y >= 0 && place.x <= width && place.y <= height) {
      setAdding(false);
      return props.onAdd(place);
    }
    const apart = ({ seed }: ReviewedSeed): number => {
      const circle = placeOf(film, seed, look);
      return circle ? distance(circle, place) / circle.radius : Infinity;
    };
    const [nearest] = props.seeds
      .filter((seed) => apart(seed) < 2)
      .sort((a, b) => apart(a) - apart(b));
    if (nearest) props.onSeed(nearest.seed);
  };
  useLayoutEffect(() => {
    const stage = view.current!;
    stage.painters.marks = (context) => paintSeeds(context, stage, props);
    stage.host.style.cursor = isAdding ? "crosshair" : "pointer";
    stage.redraw("marks");
  });
  useEffect(() => {
    if (!isPlaying || !shown.isCurrent) return;
    if (look === last) return setPlaying(false);
    for (const next of film.photos.slice(look + 1, look + 4)) void bitmapOf(next);
    const frameMs = Math.max(PLAY_MS.leastFrame, Math.min(PLAY_MS.mostFrame, PLAY_MS.whole / last));
    const timer = setTimeout(() => onLook(look + 1), frameMs);
    return () => clearTimeout(timer);
  }, [isPlaying, look, shown.isCurrent]);
  const toggle = (): void => {
    if (!isPlaying && look === last) onLook(0);
    setPlaying(!isPlaying);
  };
  useShortcuts({
    " ": toggle,
    arrowleft: () => onLook(Math.max(0, look - 1)),
    arrowright: () => onLook(Math.min(last, look + 1)),
    escape: () => setAdding(false),
  });
  return (
    <>
      <div class="screening">
        <StageView
          shown={shown.value}
          onStage={(stage) => listen((view.current = stage), (place) => click.current!(place))}
        />
        {props.children}
      </div>
      <div class="toolbar">
        <IconButton
          icon={isPlaying ? "pause" : "play"}
          label={isPlaying ? "Pause (Space)" : "Play (Space)"}
          onClick={toggle}
        />
        <input
          type="range"
          class="grow"
          aria-label="Frame"
          max={last}
          value={look}
          onInput={(event) => onLook(event.currentTarget.valueAsNumber)}
        />
        <strong class="clock" title={shown.failure ?? photo}>
          {shown.failure ? "Unreadable" : hoursText(film.looks[look]!)}
        </strong>
        <button aria-pressed={isAdding} onClick={() => setAdding(!isAdding)}>
          {isAdding ? "Click on the seed" : "Add a missed seed"}
        </button>
      </div>
    </>
  );
}
