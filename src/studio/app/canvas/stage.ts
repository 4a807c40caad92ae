import type { Box, Point, Size } from "../../../boxes/box.js";
import { bitmapOf, SIDES } from "./bitmaps.js";

const MARGIN_PX = 12;
/** Screen pixels for one of the photo's. */
const MOST_SCALE = 40;

export interface Shown extends Size {
  photo: string;
  bitmap: ImageBitmap;
  /** The part that fills the stage at first. By default, the whole photo. */
  focus?: Box;
  /** The view is fitted anew when this changes. */
  visit?: number;
}

/** Paints in screen pixels. */
export type Painter = (context: CanvasRenderingContext2D) => void;
type Layer = "photo" | "marks" | "pointer";

/** A photo to zoom and pan, under two layers to draw on. Each is redrawn only when it has changed. */
export class Stage {
  scale = 1;
  shown?: Shown;
  readonly painters: Partial<Record<Layer, Painter>> = {
    photo: (context) => this.paintPhoto(context),
  };
  private offset = { x: 0, y: 0 };
  private isFitted = true;
  private detail?: { photo: string; bitmap?: ImageBitmap };
  private readonly layers = new Map<Layer, HTMLCanvasElement>();
  private readonly stale = new Set<Layer>();
  private readonly observer = new ResizeObserver(() => this.resize());

  constructor(readonly host: HTMLElement) {
    for (const layer of ["photo", "marks", "pointer"] as const)
      this.layers.set(layer, host.appendChild(document.createElement("canvas")));
    this.observer.observe(host);
    host.addEventListener("contextmenu", (event) => event.preventDefault());
    host.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  dispose(): void {
    this.observer.disconnect();
  }

  /** The view stays as it is from frame to frame, so that one seed can be watched. */
  show(shown: Shown): void {
    const frameOf = (each?: Shown): string =>
      JSON.stringify([each?.width, each?.height, each?.focus, each?.visit]);
    const isSameFrame = frameOf(shown) === frameOf(this.shown);
    this.shown = shown;
    if (isSameFrame) this.redraw();
    else this.fit();
  }

  fit(): void {
    if (!this.shown) return;
    const { width, height, focus = { x1: 0, y1: 0, x2: width, y2: height } } = this.shown;
    const { clientWidth, clientHeight } = this.host;
    const [across, down] = [clientWidth - 2 * MARGIN_PX, clientHeight - 2 * MARGIN_PX];
    this.scale = Math.max(
      1e-3,
      Math.min(across / (focus.x2 - focus.x1), down / (focus.y2 - focus.y1)),
    );
    this.offset = {
      x: (clientWidth - this.scale * (focus.x1 + focus.x2)) / 2,
      y: (clientHeight - this.scale * (focus.y1 + focus.y2)) / 2,
    };
    this.isFitted = true;
    this.redraw();
  }

  /** `around` is a place on the screen that stays put. */
  zoom(
    factor: number,
    around = { x: this.host.clientWidth / 2, y: this.host.clientHeight / 2 },
  ): void {
    if (!this.shown) return;
    const least = 200 / Math.max(this.shown.width, this.shown.height);
    const change = Math.min(MOST_SCALE, Math.max(least, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.pan((around.x - this.offset.x) * (1 - change), (around.y - this.offset.y) * (1 - change));
  }

  pan(byX: number, byY: number): void {
    this.offset = { x: this.offset.x + byX, y: this.offset.y + byY };
    this.isFitted = false;
    this.redraw();
  }

  onScreen({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.host.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  toPhoto({ x, y }: Point): Point {
    return { x: (x - this.offset.x) / this.scale, y: (y - this.offset.y) / this.scale };
  }

  toScreen({ x, y }: Point): Point {
    return { x: x * this.scale + this.offset.x, y: y * this.scale + this.offset.y };
  }

  /** Without arguments, every layer. */
  redraw(...layers: Layer[]): void {
    if (this.stale.size === 0) requestAnimationFrame(() => this.paint());
    for (const layer of layers.length > 0 ? layers : this.layers.keys()) this.stale.add(layer);
  }

  private turnWheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad comes as small steps with Ctrl.
    const step = Math.max(-0.4, Math.min(0.4, -pixels * (event.ctrlKey ? 0.01 : 0.002)));
    this.zoom(Math.exp(step), this.onScreen(event));
  }

  private resize(): void {
    for (const canvas of this.layers.values()) {
      canvas.width = this.host.clientWidth * devicePixelRatio;
      canvas.height = this.host.clientHeight * devicePixelRatio;
    }
    if (this.isFitted) this.fit();
    // At once, since resizing has blanked the layers.
    this.redraw();
    this.paint();
  }

  private paint(): void {
    for (const layer of this.stale) {
      const context = this.layers.get(layer)!.getContext("2d")!;
      context.reset();
      context.scale(devicePixelRatio, devicePixelRatio);
      if (this.shown) this.painters[layer]?.(context);
    }
    this.stale.clear();
    this.host.dataset.photo = this.shown?.photo;
  }

  private paintPhoto(context: CanvasRenderingContext2D): void {
    const { photo, bitmap, width, height } = this.shown!;
    const isCoarse = bitmap.width < width && this.scale * width > 1.2 * bitmap.width;
    if (isCoarse && this.detail?.photo !== photo) void this.fetchDetail(photo);
    const best = (isCoarse && this.detail?.bitmap) || bitmap;
    context.drawImage(best, this.offset.x, this.offset.y, width * this.scale, height * this.scale);
  }

  private async fetchDetail(photo: string): Promise<void> {
    const detail: typeof this.detail = (this.detail = { photo });
    // Not for frames that only flash by.
    await new Promise((resolve) => setTimeout(resolve, 300));
    if (this.detail !== detail) return;
    detail.bitmap = await bitmapOf(photo, SIDES.full).catch(() => undefined);
    this.redraw("photo");
  }
}
