// Holds a trial's outcomes against the user's own labels, which catches a model that is sure and wrong.
import { sumOf } from "../../lists/numbers.js";
import { stageAt } from "./lessons.js";
import type { Project } from "./project.js";
import type { Review } from "./review.js";

/** Of a photo's seeds. A few always lie on the border, where a label may go either way. */
const TOLERATED_SHARE = 0.1;

/** A finished photo's germinated seeds, as labelled and as scored. */
export interface Dispute {
  photo: string;
  labeled: number;
  scored: number;
}

/** The finished photos on which labels and outcomes disagree, the worst first. */
export function disputedPhotos({ folder, labels }: Project, review: Review): Dispute[] {
  // A stage is named by its classes joined with "+", which a class's own name may hold too.
  const stages = `+${review.scoring.stageNames.join("+")}+`;
  const germinated = labels.classes.value.flatMap((name, id) =>
    stages.includes(`+${name}+`) ? [id] : [],
  );
  if (germinated.length === 0) return [];
  const tallies = new Map<string, Dispute & { seeds: number }>();
  for (const [path, { done, counts }] of labels.progress) {
    const [photo, labeled] = [folder.nameOf(path), sumOf(germinated, (id) => counts[id] ?? 0)];
    if (done) tallies.set(photo, { photo, labeled, scored: 0, seeds: 0 });
  }
  for (const { name, photos, looks } of review.scoring.dishes) {
    const seeds = review.seeds.get(name)!;
    photos.forEach((photo, at) => {
      const tally = tallies.get(photo);
      if (!tally) return;
      tally.seeds += seeds.length;
      tally.scored += seeds.filter(({ stages }) => stageAt(stages, looks[at]!)).length;
    });
  }
  const gap = ({ labeled, scored }: Dispute): number => Math.abs(labeled - scored);
  return [...tallies.values()]
    .filter((tally) => tally.seeds > 0 && gap(tally) > TOLERATED_SHARE * tally.seeds)
    .sort((a, b) => gap(b) - gap(a))
    .map(({ photo, labeled, scored }) => ({ photo, labeled, scored }));
}
