import { InputError, isSystemError, messageOf } from "../files/errors.js";

/** What to tell the user of an error. A bug's stack goes to the terminal. */
export function failureOf(error: unknown): string {
  if (error instanceof InputError || isSystemError(error)) return error.message;
  console.error(error);
  return `Plumule failed unexpectedly (${messageOf(error)}). Its terminal window has the details.`;
}
