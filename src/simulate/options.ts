import { z } from "zod";
import { InputError } from "../files/errors.js";

const share = z.number().min(0).max(1);

const schema = z.strictObject({
  seed: z.int().default(0),
  /** NaCl in mM. */
  doses: z.array(z.number().min(0)).min(1).default([0, 60, 120, 180]),
  dishesPerDose: z.int().min(1).default(4),
  seedsPerDish: z.int().min(1).max(400).default(25),
  /** Frame 0 is taken at sowing. */
  frames: z.int().min(1).default(16),
  intervalHours: z.number().positive().default(6),
  /** The side in pixels of the square that one dish takes up in a photo. */
  size: z.int().min(128).max(2048).default(512),
  /** Paper, unless the seeds are buried. */
  substrate: z.enum(["paper", "soil"]).optional(),
  /** Seeds lie under the soil, and germinate when their shoot emerges. */
  buried: z.boolean().default(false),
  dishesPerPhoto: z.literal([1, 2, 4, 6]).default(1),
  /** How far the camera and the seeds wander: 1 is a few pixels over the trial. */
  drift: z.number().min(0).max(3).default(1),
  /** The chance, per dish and frame, of a shift to a new place up to 3% of `size` from home. */
  nudges: share.default(0.03),
  /** The chance, per dish and frame, of a turn by up to `turnDegrees` either way. */
  turns: share.default(0),
  turnDegrees: z.number().min(0).max(180).default(30),
  /** Multiplies the number of crumbs, husks, droplets and fibres. */
  clutter: z.number().min(0).max(10).default(1),
  /** The chance that a photo is missing, dark or fogged. The first and last never are. */
  lostFrames: share.default(0),
  /** The chance that a seed vanishes at some point, as when it is removed for mould. */
  lostSeeds: share.default(0),
});

export type SimulationOptions = z.input<typeof schema>;
export type SimulationSettings = Required<z.output<typeof schema>>;

export function settleOptions(options: SimulationOptions): SimulationSettings {
  const parsed = schema.safeParse(options);
  if (!parsed.success) throw new InputError(z.prettifyError(parsed.error));
  const { buried, substrate = buried ? "soil" : "paper" } = parsed.data;
  if (buried && substrate === "paper") {
    throw new InputError('Seeds cannot be buried in paper. Use the substrate "soil".');
  }
  return { ...parsed.data, substrate };
}
