import type { z } from "zod";
import { InputError } from "../files/errors.js";

/** Validates a workflow's options once, at the edge. `source` is the file they came from, if any. */
export function parseOptions<Schema extends z.ZodType>(
  schema: Schema,
  options: unknown,
  source?: string,
): z.output<Schema> {
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    path.length > 0 ? `option ${path.join(".")}: ${message}` : message,
  );
  throw new InputError(`${source ? `${source}: ` : ""}${faults.join("\n")}`);
}
