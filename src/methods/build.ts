import type { MethodConfig } from "./config.js";
import { meanTeacher } from "./mean-teacher.js";
import type { Method, MethodContext } from "./method.js";
import { weedTeacher } from "./weed-teacher.js";

export function buildMethod(config: MethodConfig, context: MethodContext): Method {
  switch (config.kind) {
    case "supervised":
      return {};
    case "mean-teacher":
      return meanTeacher(config, context);
    case "weed-teacher":
      return weedTeacher(config, context);
  }
}
