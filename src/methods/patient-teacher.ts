// The default method: a cautious WeedTeacher that also learns from time, and from a new domain's
// colours.
import type { PatientTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { NewDomain } from "./new-domain.js";
import type { Round } from "./rounds.js";
import { seriesLabeler } from "./series-labeler.js";
import { weedTeacher } from "./weed-teacher.js";

/** A round sees few photos, so the student also keeps the labels of this many rounds before it. */
const ROUNDS_KEPT = 3;

export function patientTeacher(
  config: PatientTeacherConfig,
  context: MethodContext,
): Method<Round> {
  const series = config.time ? context.series : [];
  const labeler = seriesLabeler({ ...context, series }, config.lowestThreshold);
  const domain = new NewDomain(context);
  return {
    ...weedTeacher({ ...config, roundsKept: ROUNDS_KEPT }, context, labeler),
    restyle: ({ random }, labeled) => domain.recolored(labeled, config.recolor, random),
  };
}
