import type { MethodConfig } from "./config.js";
import { denseTeacher } from "./dense-teacher.js";
import { efficientTeacher } from "./efficient-teacher.js";
import { kdSsgd } from "./kd-ssgd.js";
import { meanTeacher } from "./mean-teacher.js";
import type { Method, MethodContext } from "./method.js";
import { patientTeacher } from "./patient-teacher.js";
import { smallTeacher } from "./small-teacher.js";
import { softTeacher } from "./soft-teacher.js";
import { weedTeacher } from "./weed-teacher.js";

export function buildMethod(config: MethodConfig, context: MethodContext): Method {
  switch (config.kind) {
    case "supervised":
      return {};
    case "mean-teacher":
      return meanTeacher(config, context);
    case "soft-teacher":
      return softTeacher(config, context);
    case "dense-teacher":
      return denseTeacher(config, context);
    case "efficient-teacher":
      return efficientTeacher(config, context);
    case "small-teacher":
      return smallTeacher(config, context);
    case "weed-teacher":
      return weedTeacher(config, context);
    case "kd-ssgd":
      return kdSsgd(config, context);
    case "patient-teacher":
      return patientTeacher(config, context);
  }
}
