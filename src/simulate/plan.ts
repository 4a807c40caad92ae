import type { Size, Point } from "../boxes/box.js";
import { InputError } from "../files/errors.js";
import { Random } from "../random/random.js";
import { advance, FULL_TURN, type Pose } from "./geometry.js";
import { settleOptions, type SimulationOptions, type SimulationSettings } from "./options.js";
import { seedScale, sow, type SownSeed } from "./sowing.js";

export type FrameState = "clear" | "missing" | "dark" | "fogged";

/** What a careful person could tell from the clear photos. */
export interface SeedOutcome {
  status: "germinated" | "ungerminated" | "lost";
  /** The last clear frame in which the seed was there and had not germinated. */
  afterFrame: number;
  /** The first clear frame that shows it germinated. */
  byFrame: number | null;
}

export interface SeedPlan extends SownSeed, SeedOutcome {
  /** When the root becomes visible, which may be after the last frame. Null if it never does. */
  germinationHours: number | null;
  /** The first frame that the seed is gone from. */
  lostFrame: number | null;
}

export interface DishPlan {
  name: string;
  /** NaCl in mM. */
  dose: number;
  seeds: SeedPlan[];
  /** The centre and turn of the dish in the photo, by frame. */
  poses: Pose[];
}

/** The photos from one camera position, which share a folder. */
export interface SeriesPlan {
  name: string;
  /** In reading order. */
  dishes: DishPlan[];
  /** `shift` is how far the camera's drift has moved the whole picture, in pixels. */
  frames: { state: FrameState; shift: Point }[];
}

export interface TrialPlan {
  settings: SimulationSettings;
  photoSize: Size;
  series: SeriesPlan[];
}

/** Seeds are then about five pixels long. */
const SMALLEST_SCALE = 0.25;

/** Decides everything that happens in a simulated salt-stress trial, without drawing any of it. */
export function planTrial(options: SimulationOptions = {}): TrialPlan {
  const settings = settleOptions(options);
  const { size, dishesPerPhoto, seedsPerDish } = settings;
  if (seedScale(settings) < SMALLEST_SCALE) {
    throw new InputError(`${seedsPerDish} seeds are too small to see in ${size} px. Raise size.`);
  }
  const rows = dishesPerPhoto > 2 ? 2 : 1;
  const columns = dishesPerPhoto / rows;
  const doses = settings.doses.flatMap((dose) => Array<number>(settings.dishesPerDose).fill(dose));
  const count = Math.ceil(doses.length / dishesPerPhoto);
  const series = Array.from({ length: count }, (_, index): SeriesPlan => {
    const number = String(index + 1).padStart(Math.max(2, String(count).length), "0");
    const name = `${dishesPerPhoto === 1 ? "dish" : "tray"}${number}`;
    const frames = planFrames(settings, new Random(settings.seed, "frames", index));
    const first = index * dishesPerPhoto;
    const dishes = doses.slice(first, first + dishesPerPhoto).map((dose, place): DishPlan => {
      const home = {
        x: ((place % columns) + 0.5) * size,
        y: (Math.floor(place / columns) + 0.5) * size,
      };
      return {
        name: dishesPerPhoto === 1 ? name : `${name}-${place + 1}`,
        dose,
        seeds: planSeeds(settings, dose, frames, first + place),
        poses: planPoses(settings, home, frames, new Random(settings.seed, "poses", first + place)),
      };
    });
    return { name, dishes, frames };
  });
  return { settings, photoSize: { width: columns * size, height: rows * size }, series };
}

function planFrames(settings: SimulationSettings, random: Random): SeriesPlan["frames"] {
  const reach = settings.drift * settings.size * 0.006;
  const bearing = random.uniform(0, FULL_TURN);
  const curve = random.uniform(-1.5, 1.5);
  return Array.from({ length: settings.frames }, (_, frame) => {
    const elapsed = frame / settings.frames;
    const shake = { x: random.normal(0, reach / 15), y: random.normal(0, reach / 15) };
    const lost = random.chance(settings.lostFrames) && frame > 0 && frame < settings.frames - 1;
    const fault = random.pick<FrameState>(["missing", "dark", "fogged"]);
    return {
      state: lost ? fault : "clear",
      shift: advance(shake, bearing + curve * elapsed, reach * elapsed),
    };
  });
}

function planPoses(
  settings: SimulationSettings,
  home: Point,
  frames: SeriesPlan["frames"],
  random: Random,
): Pose[] {
  const near = (share: number): Point =>
    advance(home, random.uniform(0, FULL_TURN), settings.size * share * random.uniform(0.4, 1));
  let place = near(0.01);
  let angle = 0;
  return frames.map(({ shift }, frame) => {
    if (frame > 0 && random.chance(settings.nudges)) place = near(0.03);
    if (frame > 0 && random.chance(settings.turns)) {
      angle += (random.uniform(-1, 1) * settings.turnDegrees * Math.PI) / 180;
    }
    return { x: place.x + shift.x, y: place.y + shift.y, angle };
  });
}

/** Log-logistic times. Salt delays them, spreads them and stops a share of the seeds altogether. */
function planSeeds(
  settings: SimulationSettings,
  dose: number,
  frames: SeriesPlan["frames"],
  dish: number,
): SeedPlan[] {
  const random = new Random(settings.seed, "germination", dish);
  const typical = 0.95 / (1 + (dose / 180) ** 3.5);
  const odds = (typical / (1 - typical)) * Math.exp(random.normal(0, 0.25));
  const medianHours = 26 * (1 + 0.75 * (dose / 150) ** 1.5) * Math.exp(random.normal(0, 0.06));
  const slope = 7 / (1 + dose / 600);
  const vigour = 0.3 + 0.7 / (1 + (dose / 110) ** 2);
  return sow(settings, vigour, new Random(settings.seed, "sowing", dish)).map((seed) => {
    const quantile = random.uniform(Number.EPSILON, 1);
    const hours = medianHours * (quantile / (1 - quantile)) ** (1 / slope);
    const germinationHours = random.chance(odds / (1 + odds)) ? hours : null;
    const leaves = 1 + random.integer(frames.length - 1);
    const lostFrame = random.chance(settings.lostSeeds) && leaves < frames.length ? leaves : null;
    const fate = { germinationHours, lostFrame };
    return { ...seed, ...fate, ...outcome(fate, frames, settings.intervalHours) };
  });
}

function outcome(
  { germinationHours, lostFrame }: Pick<SeedPlan, "germinationHours" | "lostFrame">,
  frames: SeriesPlan["frames"],
  intervalHours: number,
): SeedOutcome {
  let afterFrame = 0;
  for (let frame = 0; frame < (lostFrame ?? frames.length); frame++) {
    if (frames[frame]!.state !== "clear") continue;
    if (germinationHours !== null && frame * intervalHours >= germinationHours) {
      return { status: "germinated", afterFrame, byFrame: frame };
    }
    afterFrame = frame;
  }
  return { status: lostFrame === null ? "ungerminated" : "lost", afterFrame, byFrame: null };
}
