// The default method: a cautious WeedTeacher that also learns from time, and from a new domain's
// colours.
import type { PatientTeacherConfig } from "./config.js";
import type { Method, MethodContext } from "./method.js";
import { NewDomain } from "./new-domain.js";
import type { Round } from "./rounds.js";
import { seriesLabeler } from "./series-labeler.js";
import { weedTeacher } from "./weed-teacher.js";

/** More of the labels would bring a new domain no nearer, so there the teacher needs less fit. */
const NEW_DOMAIN_FIT_SHARE = 0.5;

export function patientTeacher(
  config: PatientTeacherConfig,
  context: MethodContext,
): Method<Round> {
  const series = config.time ? context.series : [];
  const domain = new NewDomain(context);
  const inNewDomain = { leastFit: NEW_DOMAIN_FIT_SHARE * config.leastFit, leastShowings: 0 };
  return {
    ...weedTeacher({ ...config, remembers: true }, context, {
      labeler: seriesLabeler({ ...context, series }, config.lowestThreshold),
      patience: async () => ((await domain.isThere()) ? inNewDomain : config),
    }),
    restyle: ({ random }, labeled) => domain.recolored(labeled, config.recolor, random),
  };
}
