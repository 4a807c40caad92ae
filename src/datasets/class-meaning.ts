const SPROUT =
  /germinat(ed|ing|ion|e)|\bgerm\b|germinad|germee?\b|gekeimt|sprout|emerged|radicle|root|shoot|seedling|cotyledon|hypocotyl|coleoptile|plumule/;
const NEGATION =
  /\b(not?|non|nao|nicht|sin|without|un|pre|dead|dormant|failed)\b|\b(un|non?|not|pre)(germ|gekeimt|sprout|emerg|root)|less\b/;
/** Names under which a seed has not germinated, or that say nothing either way. */
const RESTING = /\b(seeds?|grains?|kernels?|hard|fresh|imbibed|swollen)\b/;

/** "notGerminated_2" gives "not germinated". */
function words(name: string): string {
  return name
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ");
}

/**
 * The classes whose names plainly mean germinated. Empty where the names do not tell, as among
 * "crop seedling" and "weed", since a germination percentage needs a class for the other seeds.
 */
export function germinatedClasses(classes: readonly string[]): number[] {
  const names = classes.map(words);
  const germinated = [...names.keys()].filter(
    (id) => SPROUT.test(names[id]!) && !NEGATION.test(names[id]!),
  );
  const isAboutGermination =
    germinated.some((id) => /germ|gekeimt|sprouted/.test(names[id]!)) ||
    names.some(
      (name, id) => !germinated.includes(id) && (NEGATION.test(name) || RESTING.test(name)),
    );
  return isAboutGermination ? germinated : [];
}
