import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { note, paragraph } from "../../report/blocks.js";
import { counted } from "../../report/format.js";
import { renderPage, type Section } from "../../report/page.js";
import { filmStrips, looksToShow, type FilmStrip } from "../../report/trial/film-strips.js";
import { MAX_PHOTOS, photoGallery } from "../../report/trial/gallery.js";
import type { MarkedPhoto } from "../../report/trial/marked-photo.js";
import {
  describeOutcome,
  hoursText,
  STATUS_COLORS,
  STATUS_KEY,
} from "../../report/trial/seed-status.js";
import { writeAtomic } from "../../files/atomic.js";
import type { TrialSettings } from "./options.js";
import type { TrialSeed } from "./results.js";
import type { FollowedDish } from "./time-lapse.js";

const STRIPS_FOLDER = "strips";
const STRIPS_BESIDE_ALL = 12;
const STRIP_NOTE =
  "Each row is one seed over time, underlined in blue before germination and in orange from then on.";

function markedDish({ dish, region, photos, tracks }: FollowedDish): MarkedPhoto {
  const last = photos.length - 1;
  const marks = dish.seeds.flatMap(({ seed, status }) => {
    const place = tracks.get(seed)?.placeAt(last);
    if (!place) return [];
    const { x, y } = place;
    const reach = 1.15 * place.radius;
    const box = { x1: x - reach, y1: y - reach, x2: x + reach, y2: y + reach };
    return [
      {
        ...box,
        label: seed,
        color: STATUS_COLORS[status],
        round: true,
        dashed: status !== "germinated",
      },
    ];
  });
  const germinated = dish.seeds.filter(({ status }) => status === "germinated").length;
  const caption = `${dish.name} at ${hoursText(photos[last]!.hours)}: ${germinated} of ${dish.seeds.length} germinated.`;
  return { path: photos[last]!.path, region, marks, caption };
}

function stripOf({ dish, photos, tracks }: FollowedDish, seed: TrialSeed): FilmStrip {
  const { status, after, by = Infinity } = seed;
  const event = photos.findIndex(({ hours }) => (status === "lost" ? hours > after : hours >= by));
  return {
    caption: `${dish.name}, seed ${seed.seed}: ${describeOutcome(seed)}${seed.corrected ? ", as corrected" : ""}.`,
    frames: looksToShow(photos.length, event < 0 ? undefined : event).map((look) => ({
      ...photos[look]!,
      ...tracks.get(seed.seed)!.placeAt(look),
      germinated: photos[look]!.hours >= by,
    })),
  };
}

/** Keeps of each dish only what the report will show, so that its tracks can be let go. */
export class Pictures {
  /** The pages of film strips that were written. */
  readonly files: string[] = [];
  private readonly dishes: MarkedPhoto[] = [];
  private doubtful: { confidence: number; strip: FilmStrip }[] = [];
  private total = 0;

  constructor(
    private readonly settings: TrialSettings,
    private readonly simulated?: boolean,
  ) {}

  async add(followed: FollowedDish): Promise<void> {
    const { strips } = this.settings;
    const most = strips === "all" ? STRIPS_BESIDE_ALL : strips;
    const seen = followed.dish.seeds.filter(({ seed }) => followed.tracks.has(seed));
    const byConfidence = (a: { confidence: number }, b: { confidence: number }): number =>
      a.confidence - b.confidence;
    const own = seen
      .filter(({ corrected }) => !corrected)
      .sort(byConfidence)
      .slice(0, most)
      .map((seed) => ({ confidence: seed.confidence, strip: stripOf(followed, seed) }));
    this.doubtful = [...this.doubtful, ...own].sort(byConfidence).slice(0, most);
    if (++this.total <= MAX_PHOTOS) this.dishes.push(markedDish(followed));
    if (strips === "all") await this.writeStrips(followed, seen);
  }

  async sections(correctionsFile: string): Promise<(Section | false)[]> {
    const strips = this.doubtful.map(({ strip }) => strip);
    const allStrips =
      this.files.length > 0
        ? `The folder ${STRIPS_FOLDER} has a page for each dish with all its seeds.`
        : "Set strips to all to see every seed.";
    return [
      {
        title: "Dishes and seeds",
        body: [
          paragraph("The last usable photo of each dish. Numbers are those of seeds.csv."),
          await photoGallery(this.dishes, STATUS_KEY, this.total),
        ],
      },
      strips.length > 0 && {
        title: "Seeds to check",
        body: [
          paragraph(
            `The ${counted(strips.length, "seed")} whose outcome is least certain. ${STRIP_NOTE}`,
          ),
          await filmStrips(strips),
          note(
            `To overrule a seed, copy its row from seeds.csv to ${correctionsFile}, edit it and run the trial again. ${allStrips}`,
          ),
        ],
      },
    ];
  }

  /** Pages of an earlier run would show outcomes that no longer hold. */
  async removeStalePages(): Promise<void> {
    const folder = join(this.settings.out, STRIPS_FOLDER);
    const current = new Set(this.files);
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name);
      if (current.has(path) || !/^\d+-.*\.html$/.test(name)) continue;
      if ((await readFile(path, "utf8")).includes(STRIP_NOTE)) await rm(path);
    }
  }

  private async writeStrips(followed: FollowedDish, seeds: readonly TrialSeed[]): Promise<void> {
    const { name } = followed.dish;
    const page = renderPage({
      title: name,
      simulated: this.simulated,
      lead: [
        await photoGallery([markedDish(followed)], STATUS_KEY),
        paragraph(STRIP_NOTE),
        await filmStrips(seeds.map((seed) => stripOf(followed, seed))),
      ],
      sections: [],
    });
    // The number keeps apart names that differ only in letter case or punctuation.
    const file = `${this.total}-${name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.html`;
    const path = join(this.settings.out, STRIPS_FOLDER, file);
    await writeAtomic(path, page);
    this.files.push(path);
  }
}
