import { z } from "zod";
import { parseOptions } from "../../workflows/options.js";
import type { Session } from "../session.js";

/** Something that the page asks of the server. The page takes its types from these. */
export type Call<Input, Output> = (session: Session, input: Input) => Promise<Output>;

export const nothing = z.object({});

export function reading<Schema extends z.ZodType, Output>(
  schema: Schema,
  answer: (session: Session, input: z.output<Schema>) => Output | Promise<Output>,
): Call<z.input<Schema>, Output> {
  return async (session, input) => answer(session, parseOptions(schema, input));
}

/** It waits for the edits before it, and answers only once its own is on the disk. */
export function editing<Schema extends z.ZodType, Output>(
  schema: Schema,
  answer: (session: Session, input: z.output<Schema>) => Promise<Output>,
): Call<z.input<Schema>, Output> {
  return reading(schema, (session, input) => session.edit(() => answer(session, input)));
}

export function revised<Schema extends z.ZodType>(
  value: Schema,
): z.ZodObject<{ value: Schema; revision: z.ZodString }> {
  return z.object({ value, revision: z.string() });
}
