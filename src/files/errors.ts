/** A fault in what the user gave. Its message names the file and the fix, and needs no stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
