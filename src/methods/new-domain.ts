// Where the unlabelled photos look unlike every labelled one, as a field does beside a greenhouse,
// labelled views borrow their colours. The teacher then knows that look before it has to label it.
import { SAME_COLORS } from "../augment/color.js";
import {
  colorDistance,
  type ColorMoments,
  colorMomentsOf,
  colorTransfer,
} from "../augment/color-transfer.js";
import type { ScaledPhoto } from "../augment/patch.js";
import type { TrainingView } from "../augment/training-views.js";
import { chunksOf } from "../lists/group.js";
import { Random } from "../random/random.js";
import type { MethodContext } from "./method.js";

const SAMPLED_PHOTOS = 32;
const PHOTOS_AT_ONCE = 4;
/** Photos of one rig or one field lie closer than this to a labelled one. */
const FOREIGN_DISTANCE = 0.12;

export class NewDomain {
  readonly #moments = new Map<string, ColorMoments>();
  /** For each of a sample of the unlabelled photos, its colours if they are foreign. */
  #sample: (ColorMoments | undefined)[] | undefined;

  constructor(private readonly context: MethodContext) {}

  /** Damaged photos are left out. */
  async #momentsOf(photos: ScaledPhoto[]): Promise<ColorMoments[]> {
    const unknown = photos.filter(({ path }) => !this.#moments.has(path));
    for (const some of chunksOf(unknown, PHOTOS_AT_ONCE)) {
      for (const [path, pixels] of await this.context.store.load(some))
        this.#moments.set(path, colorMomentsOf(pixels));
    }
    return photos.flatMap(({ path }) => this.#moments.get(path) ?? []);
  }

  async #survey(): Promise<(ColorMoments | undefined)[]> {
    if (this.#sample) return this.#sample;
    const { labeled, unlabeled, seed } = this.context;
    const random = new Random(seed, "domain");
    const known = await this.#momentsOf(
      random.sample(labeled, SAMPLED_PHOTOS).map(({ photo }) => photo),
    );
    const others = await this.#momentsOf(random.sample(unlabeled, SAMPLED_PHOTOS));
    return (this.#sample = others.map((colors) =>
      known.every((own) => colorDistance(own, colors) > FOREIGN_DISTANCE) ? colors : undefined,
    ));
  }

  /** `share` of the views meet an unlabelled photo each, and take its colours if they are foreign. */
  async recolored(views: TrainingView[], share: number, random: Random): Promise<TrainingView[]> {
    const sample = share > 0 ? await this.#survey() : [];
    if (!sample.some(Boolean)) return views;
    await this.#momentsOf(views.map(({ source }) => source!.photo));
    return views.map((view) => {
      const from = this.#moments.get(view.source!.photo.path);
      const to = random.chance(share) && random.pick(sample);
      if (!from || !to) return view;
      const layers = view.layers.map(({ color = SAME_COLORS, ...layer }) => ({
        ...layer,
        color: colorTransfer(from, to, color),
      }));
      return { ...view, layers };
    });
  }
}
