import { germinatedClasses } from "../../datasets/class-meaning.js";
import { InputError } from "../../files/errors.js";
import type { ModelCard } from "../../inference/model-card.js";
import type { Staging } from "../../tracking/sightings.js";

export interface NamedStaging extends Staging {
  /** The first is germination. */
  stageNames: string[];
  /** Whether seeds are unseen until they emerge; undefined where only the photos can tell. */
  soil?: boolean;
}

/** The class that the user means by `name`, in any letter case. */
export function classNamed({ classes }: ModelCard, name: string, flag: string): number {
  const loose = classes.findIndex((each) => each.toLowerCase() === name.trim().toLowerCase());
  const id = classes.includes(name) ? classes.indexOf(name) : loose;
  if (id >= 0) return id;
  throw new InputError(
    `${flag}: the model has no class "${name}". Its classes are: ${classes.join(", ")}.`,
  );
}

function germinatedByName({ classes }: ModelCard, soil: boolean | undefined): number[] {
  const found = germinatedClasses(classes);
  if (found.length > 0) return found;
  if (soil && classes.length === 1) return [0];
  throw new InputError(
    `The names of the model's classes (${classes.join(", ")}) do not say which mean germinated. Name them with --germinated, or give the area of a photo in the design sheet for a weed survey.`,
  );
}

/** Each entry of `germinated` is a stage, in order. `a+b` makes one stage of two classes. */
export function stagingOf(
  card: ModelCard,
  { germinated, ignore, soil }: { germinated?: string[]; ignore: string[]; soil?: boolean },
): NamedStaging {
  const stages = germinated?.map((entry) =>
    (card.classes.includes(entry) ? [entry] : entry.split("+")).map((name) =>
      classNamed(card, name, "--germinated"),
    ),
  ) ?? [germinatedByName(card, soil)];
  if (new Set(stages.flat()).size < stages.flat().length) {
    throw new InputError("--germinated: a class is named twice. Give each one stage.");
  }
  const ignored = ignore.map((name) => classNamed(card, name, "--ignore"));
  const stageOfClass = card.classes.map((_, id) =>
    ignored.includes(id) ? undefined : stages.findIndex((stage) => stage.includes(id)) + 1,
  );
  return {
    stageOfClass,
    stages: stages.length,
    stageNames: stages.map((stage) => stage.map((id) => card.classes[id]).join("+")),
    thresholds: card.thresholds,
    soil: soil ?? (stageOfClass.includes(0) ? undefined : true),
  };
}

const CROP =
  /^(crops?|soy(a|bean)?s?|soja|maize|corn|wheat|barley|rice|cotton|sorghum|(sugar ?)?beets?|canola|rapeseed|sunflowers?|potato(es)?|tomato(es)?|lettuce|carrots?|onions?|peanuts?|beans?|peas?)( (crop|plants?))?$/;

/** The classes named, or else those that are plainly called after a crop. */
export function cropClasses(card: ModelCard, named: readonly string[] | undefined): number[] {
  if (named) return named.map((name) => classNamed(card, name, "--crop"));
  return [...card.classes.keys()].filter((id) =>
    CROP.test(card.classes[id]!.toLowerCase().replace(/[-_]/g, " ")),
  );
}
