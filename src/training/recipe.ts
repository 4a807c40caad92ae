import { z } from "zod";
import { networkSchema } from "../detectors/config.js";
import { detectorNames, type DetectorName } from "../detectors/names.js";
import { type MethodConfig, methodSchema } from "../methods/config.js";
import { optimizerKinds } from "../nn/optimizer.js";

const share = z.number().min(0).max(1);
export const MOST_BATCH = 1024;
const pixels = z.int().min(32).max(30_000);

/** How to train. A `--config` file holds any of these; what it leaves out is chosen from the data. */
export const recipeSchema = z.strictObject({
  detector: z.enum(detectorNames).optional(),
  network: networkSchema.default({}),
  /** A model to fine-tune, a backbone's file or name on Hugging Face, or `none`. */
  weights: z.string().min(1).optional(),
  method: z
    .preprocess((given) => (typeof given === "string" ? { kind: given } : given), methodSchema)
    .optional(),
  /** KD-SSGD's distilled student. By default a copy of the detector at half its width. */
  distill: z.enum(detectorNames).optional(),
  /** What the distilled student starts from, as `weights` is for the student. */
  distillWeights: z.string().min(1).optional(),
  /** The longer side that photos are brought to. */
  size: pixels.optional(),
  /** The side of the square views that the network trains on; `none` takes whole photos. */
  crop: z.union([pixels.max(4096), z.literal("none")]).optional(),
  /** Views in a step, labelled and unlabelled together. */
  batch: z.int().min(1).max(MOST_BATCH).optional(),
  seed: z.int().min(0).default(0),
  optimizer: z.enum(optimizerKinds).default("adamw"),
  /** The peak rate. By default the detector's own for AdamW, and 0.01 for SGD. */
  learningRate: z.number().positive().optional(),
  /** Multiplies the rate of the detector's backbone. By default less than 1 for a pretrained one. */
  backboneRate: z.number().positive().optional(),
  /** By default 0.05 for AdamW and 0.0005 for SGD. */
  weightDecay: z.number().min(0).optional(),
  /** The first share of the run, over which the rate rises linearly. By default 50 steps at most. */
  warmUp: share.optional(),
  /** The shares of the run at which the rate falls to a tenth. */
  rateDrops: z.array(share).max(10).optional(),
  /** The last share of the run, over which the rate falls linearly. */
  cooldown: share.default(0.4),
  /** The share of the run that the averaged weights remember. By default more of a longer one. */
  averageSpan: z.number().positive().max(1).optional(),
  augment: z
    .strictObject({
      zoom: z.number().min(1).max(4).optional(),
      stretch: z.number().min(1).max(2).default(1.15),
      color: z.number().min(0).max(3).default(1),
      turns: z.boolean().default(true),
      spin: share.optional(),
      mosaic: share.default(0),
      mixup: share.default(0),
      focus: share.default(0.8),
      filters: share.optional(),
    })
    .prefault({}),
});

export type RecipeInput = Omit<z.input<typeof recipeSchema>, "method" | "detector"> & {
  detector?: DetectorName;
  method?: MethodConfig["kind"] | z.input<typeof methodSchema>;
};

export type GivenRecipe = z.output<typeof recipeSchema>;

/** A recipe with nothing left to choose. */
export type Recipe = GivenRecipe &
  Required<
    Omit<
      GivenRecipe,
      "distill" | "distillWeights" | "backboneRate" | "warmUp" | "rateDrops" | "averageSpan"
    >
  >;

export const OPTIMIZER_DEFAULTS = {
  adamw: { learningRate: undefined, weightDecay: 0.05 },
  sgd: { learningRate: 1e-2, weightDecay: 5e-4 },
};
