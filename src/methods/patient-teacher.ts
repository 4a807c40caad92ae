// The default method: a cautious WeedTeacher that also learns from time, and from a new domain's
// colours.
import type { PatientTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { NewDomain } from "./new-domain.js";
import type { Round } from "./rounds.js";
import { seriesLabeler } from "./series-labeler.js";
import { weedTeacher } from "./weed-teacher.js";

export function patientTeacher(
  config: PatientTeacherConfig,
  context: MethodContext,
): Method<Round> {
  const series = config.time ? context.series : [];
  const labeler = seriesLabeler({ ...context, series }, config.lowestThreshold);
  const domain = new NewDomain(context);
  return {
    ...weedTeacher(config, context, labeler),
    restyle: ({ random }, labeled) => domain.recolored(labeled, config.recolor, random),
  };
}
