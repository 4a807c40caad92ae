/** Items that can be gone through more than once: an array, or a file that is read afresh each time. */
export type Replayable<T> = readonly T[] | AsyncIterable<T>;

export function replayable<T>(start: () => AsyncIterator<T>): AsyncIterable<T> {
  return { [Symbol.asyncIterator]: start };
}
