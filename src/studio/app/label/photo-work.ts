import { batch, computed, signal } from "@preact/signals";
import { type Box, iou, type LabeledBox } from "../../../boxes/box.js";
import type { Labeling, PhotoLabeling } from "../../../workflows/project/labels.js";
import { Autosaved } from "../autosave.js";
import { call } from "../server.js";
import { refresh } from "../store.js";

/** A proposal that overlaps one of the user's boxes by more shows the same object. */
const SAME_OBJECT_IOU = 0.45;
const MOST_UNDOS = 500;
const PHOTOS_KEPT = 200;

interface Step {
  labeling: Labeling;
  dismissed: ReadonlySet<LabeledBox>;
}

/** The labelling of one photo. Proposals live only here, and become labels when the user takes them. */
export class PhotoWork {
  readonly saved: Autosaved<Labeling>;
  readonly selected = signal<ReadonlySet<LabeledBox>>(new Set());
  readonly past = signal<Step[]>([]);
  readonly future = signal<Step[]>([]);
  private readonly offered = signal<LabeledBox[]>([]);
  private readonly dismissed = signal<ReadonlySet<LabeledBox>>(new Set());
  private source?: string;

  readonly proposals = computed(() => {
    const { boxes, done } = this.saved.current.value;
    const isOpen = (box: LabeledBox): boolean =>
      !this.dismissed.value.has(box) && !boxes.some((own) => iou(own, box) > SAME_OBJECT_IOU);
    return new Set(done ? [] : this.offered.value.filter(isOpen));
  });

  readonly shown = computed(() => [...this.saved.current.value.boxes, ...this.proposals.value]);

  constructor(
    readonly photo: string,
    readonly first: PhotoLabeling,
  ) {
    this.saved = new Autosaved(first, {
      read: () => call("labels", { photo }),
      async save(labeling) {
        const revision = await call("saveLabels", { photo, ...labeling });
        if (labeling.value.done) void refresh();
        return revision;
      },
    });
    // Undoing past someone else's version would overwrite it unawares.
    this.saved.loads.subscribe(() => {
      this.past.value = this.future.value = [];
      this.select([]);
    });
  }

  /** The same proposals again keep what was made of them. */
  offer(boxes: LabeledBox[]): void {
    const source = JSON.stringify(boxes);
    if (source === this.source) return;
    this.source = source;
    this.select([...this.selected.peek()].filter((box) => !this.proposals.peek().has(box)));
    this.offered.value = boxes;
  }

  select(boxes: Iterable<LabeledBox>): void {
    this.selected.value = new Set(boxes);
  }

  /** They are left unselected, so that the next digit chooses the class of the next box. */
  add(added: LabeledBox[]): void {
    this.commit({ boxes: [...this.saved.current.peek().boxes, ...added] }, []);
  }

  /** A proposal that is changed is thereby accepted. */
  change(changes: Map<LabeledBox, Partial<LabeledBox> | Box>): void {
    const changed = new Map(Array.from(changes, ([box, change]) => [box, { ...box, ...change }]));
    const accepted = [...changed.keys()].filter((box) => this.proposals.peek().has(box));
    const boxes = [...this.saved.current.peek().boxes, ...accepted].map(
      (box) => changed.get(box) ?? box,
    );
    this.commit(
      { boxes },
      accepted,
      Array.from(this.selected.peek(), (box) => changed.get(box) ?? box),
    );
  }

  remove(gone: ReadonlySet<LabeledBox>): void {
    this.commit({ boxes: this.saved.current.peek().boxes.filter((box) => !gone.has(box)) }, gone);
  }

  accept(proposals: Iterable<LabeledBox>, done = false): void {
    const taken = [...proposals];
    this.commit(
      { boxes: [...this.saved.current.peek().boxes, ...taken.map((box) => ({ ...box }))], done },
      taken,
    );
  }

  reopen(): void {
    this.commit({ done: false }, []);
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  private get step(): Step {
    return { labeling: this.saved.current.peek(), dismissed: this.dismissed.peek() };
  }

  private commit(
    change: Partial<Labeling>,
    settled: Iterable<LabeledBox>,
    selected: LabeledBox[] = [],
  ): void {
    // Those hidden under the user's boxes go for good, so that deleting a box uncovers none.
    const hidden = this.offered.peek().filter((box) => !this.proposals.peek().has(box));
    batch(() => {
      this.past.value = [...this.past.peek().slice(-MOST_UNDOS), this.step];
      this.future.value = [];
      this.dismissed.value = new Set([...hidden, ...settled]);
      this.saved.set({ ...this.saved.current.peek(), ...change });
      this.select(selected);
    });
  }

  private travel(from: PhotoWork["past"], to: PhotoWork["past"]): void {
    const step = from.peek().at(-1);
    if (!step) return;
    batch(() => {
      to.value = [...to.peek(), this.step];
      from.value = from.peek().slice(0, -1);
      this.dismissed.value = step.dismissed;
      this.saved.set(step.labeling);
      this.select([]);
    });
  }
}

const works = new Map<string, PhotoWork>();

/** Recent photos keep their undo history, and any with unsaved changes keeps those. */
export async function workOn(photo: string): Promise<PhotoWork> {
  const labeling = works.has(photo) ? undefined : await call("labels", { photo });
  const work = works.get(photo) ?? new PhotoWork(photo, labeling!);
  works.delete(photo);
  works.set(photo, work);
  for (const [name, { saved }] of works)
    if (works.size > PHOTOS_KEPT && saved.isSaved) works.delete(name);
  return work;
}
