const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** After Z come a2, b2 and so on. */
function letter(position: number): string {
  const round = Math.floor(position / alphabet.length);
  return alphabet[position % alphabet.length]! + (round > 0 ? round + 1 : "");
}

/**
 * Two groups share a letter exactly when they do not differ; "a" goes to the highest mean. Each
 * letter is grown from a pair that no letter covers yet. With equal replication this gives
 * Piepho's (2004) letters, without his method's exponential worst case.
 */
export function compactLetters(
  means: readonly number[],
  differ: (first: number, second: number) => boolean,
): string[] {
  const order = [...means.keys()].sort((a, b) => means[b]! - means[a]!);
  const letters = means.map(() => new Set<number>());
  let used = 0;
  const grow = (members: number[]): void => {
    for (const other of order) {
      if (members.every((member) => member !== other && !differ(member, other)))
        members.push(other);
    }
    for (const member of members) letters[member]!.add(used);
    used++;
  };
  order.forEach((first, rank) => {
    for (const second of order.slice(rank + 1)) {
      if (differ(first, second)) continue;
      if (![...letters[first]!].some((shared) => letters[second]!.has(shared)))
        grow([first, second]);
    }
    if (letters[first]!.size === 0) grow([first]);
  });
  return letters.map((held) => [...held].map(letter).join(""));
}
