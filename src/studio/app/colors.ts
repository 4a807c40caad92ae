import { germinatedClasses } from "../../datasets/class-meaning.js";
import { computed } from "@preact/signals";
import { classColor } from "../../photos/palette.js";
import { classes } from "./store.js";

const firstGerminated = computed(() => germinatedClasses(classes.value)[0] ?? 0);

/** Germinated seeds are orange, as in the review and the report, whatever their class's number. */
export function colorOf(classId: number): string {
  const swapped = firstGerminated.value;
  return classColor(classId === swapped ? 0 : classId === 0 ? swapped : classId);
}
