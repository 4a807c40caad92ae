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
/** Fewer foreign photos than this are strays, and no domain. */
const FOREIGN_SHARE = 0.25;
/**
 * A seedling that is lighter than a tray's peat may be darker than a field's soil, or as light. So
 * half the views swap dark and light, and their difference fades to as little as this.
 */
const FAINTEST_SHADING = 0.4;

export class NewDomain {
  readonly #moments = new Map<string, ColorMoments>();
  /** The colours of a sample of the unlabelled photos; none where they are of the labels' domain. */
  #palettes: ColorMoments[] | undefined;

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

  async #survey(): Promise<ColorMoments[]> {
    if (this.#palettes) return this.#palettes;
    const { labeled, unlabeled, seed } = this.context;
    const random = new Random(seed, "domain");
    const known = await this.#momentsOf(
      random.sample(labeled, SAMPLED_PHOTOS).map(({ photo }) => photo),
    );
    const others = await this.#momentsOf(random.sample(unlabeled, SAMPLED_PHOTOS));
    const foreign = others.filter((colors) =>
      known.every((own) => colorDistance(own, colors) > FOREIGN_DISTANCE),
    );
    return (this.#palettes = foreign.length > FOREIGN_SHARE * others.length ? others : []);
  }

  async isThere(): Promise<boolean> {
    return (await this.#survey()).length > 0;
  }

  /** In a new domain, `share` of the views take the colours of an unlabelled photo each. */
  async recolored(views: TrainingView[], share: number, random: Random): Promise<TrainingView[]> {
    const palettes = share > 0 ? await this.#survey() : [];
    if (palettes.length === 0) return views;
    await this.#momentsOf(views.map(({ source }) => source!.photo));
    return views.map((view) => {
      const from = this.#moments.get(view.source!.photo.path);
      const to = random.chance(share) && random.pick(palettes);
      if (!from || !to) return view;
      const shading = random.pick([-1, 1]) * random.logUniform(FAINTEST_SHADING, 1);
      const layers = view.layers.map(({ color = SAME_COLORS, ...layer }) => ({
        ...layer,
        color: colorTransfer(from, to, color, shading),
      }));
      return { ...view, layers };
    });
  }
}
