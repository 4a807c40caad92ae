import { labelCalls } from "./labels.js";
import { photoCalls } from "./photos.js";
import { reviewCalls } from "./review.js";
import { trainingCalls } from "./training.js";

export const calls = { ...photoCalls, ...labelCalls, ...trainingCalls, ...reviewCalls };

export type CallName = keyof typeof calls;
export type CallInput<Name extends CallName> = Parameters<(typeof calls)[Name]>[1];
export type CallOutput<Name extends CallName> = Awaited<ReturnType<(typeof calls)[Name]>>;
