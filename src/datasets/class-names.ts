import { naturalOrder } from "../photos/find.js";

/** "Not germinated" and "not_germinated" are one class. */
function looseName(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

/** Finds the class of a name, or else one that differs only in case or spacing, or else gives -1. */
export function classFinder(classes: readonly string[]): (name: string) => number {
  const firstBy = (keyOf: (name: string) => string): Map<string, number> =>
    new Map(classes.map((name, id) => [keyOf(name), id] as const).reverse());
  const [exact, loose] = [firstBy((name) => name), firstBy(looseName)];
  return (name) => exact.get(name) ?? loose.get(looseName(name)) ?? -1;
}

/** The classes of several lists. Only within one list are `AA` and `Aa` two classes. */
export function joinClasses(lists: Iterable<readonly string[]>): string[] {
  const classes = new Set<string>();
  const known = new Set<string>();
  for (const list of lists) {
    for (const name of list.filter((own) => !known.has(looseName(own)))) classes.add(name);
    for (const name of list) known.add(looseName(name));
  }
  return [...classes];
}

/** The classes of names that were typed object by object, each in its commonest spelling. */
export function typedClasses(counts: ReadonlyMap<string, number>): string[] {
  return Array.from(Map.groupBy(counts, ([name]) => looseName(name)).values())
    .map((spellings) => spellings.reduce((a, b) => (b[1] > a[1] ? b : a))[0])
    .sort(naturalOrder);
}
