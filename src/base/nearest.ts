import { distance } from "fastest-levenshtein";

/** The candidate most like `word`, ignoring case. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: { candidate: string; cost: number } | undefined;
  for (const candidate of candidates) {
    const [typed, known] = [word.slice(0, 300).toLowerCase(), candidate.slice(0, 300).toLowerCase()];
    // Relative to length, or a short candidate would beat a long one that the word abbreviates.
    const cost = distance(typed, known) / Math.max(typed.length, known.length, 1);
    if (!best || cost < best.cost) best = { candidate, cost };
  }
  return best?.candidate;
}

/** True for a likely misspelling, or for the same key with and without a prefix. */
export function isClose(a: string, b: string): boolean {
  const [left, right] = [a.slice(0, 300).toLowerCase(), b.slice(0, 300).toLowerCase()];
  const sameName = left.split("/").at(-1) === right.split("/").at(-1);
  return sameName || distance(left, right) <= Math.max(2, left.length / 4);
}
