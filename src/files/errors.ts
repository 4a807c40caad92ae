import { constants } from "node:os";

/** A fault in what the user gave. Its message names the file and the fix, and needs no stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A refusal by the operating system, such as a missing permission. It is no bug of ours. */
export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && "syscall" in error;
}

export function fullDiskMessage(path: string): string {
  return `${path}: there is no room for this on the disk. Free some space, then try again.`;
}

/** The system's own error for a failed write names no file. It stays a system error. */
export function explainWriteError(error: unknown, path: string): unknown {
  if (!isSystemError(error)) return error;
  // Node has no name for a quota that is used up.
  const isFull = /^(ENOSPC|EFBIG)$/.test(error.code!) || error.errno === -constants.errno.EDQUOT;
  if (isFull) error.message = fullDiskMessage(path);
  return error;
}
