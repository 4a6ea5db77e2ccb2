import { sumOf } from "../../../base/sum.js";
import { someOf } from "../../../base/wording.js";
import type { Pairing } from "./pairing.js";

/** A guessed price is taken to be right within this factor, either way. */
const errorFactor = 2;

/**
 * Returns a doubt if other prices for the guessed types could put the variant's cost on the other side of its limit,
 * which is `factor` times the baseline's, plus `amount`. That takes different mixes of types, or a limit in money.
 */
export function guessDoubts({ baseline, own, dust }: Pairing, factor: number, amount: number): string[] {
  const types = Object.keys({ ...baseline.guessed, ...own.guessed });
  const excess = own.mean - factor * baseline.mean - amount;
  const parts = types.map((type) => (own.guessed?.[type] ?? 0) - factor * (baseline.guessed?.[type] ?? 0));
  // Each price is moved whichever way brings the excess nearer to zero.
  const shift = sumOf(
    parts,
    (part) => part * (part > 0 === excess > 0 ? 1 / errorFactor - 1 : errorFactor - 1),
  );
  const couldTurn = excess > 0 ? excess + shift <= 0 : excess + shift > dust;
  return couldTurn
    ? [
        `The prices of ${someOf(types)} are guessed, and others could turn this verdict. Correct them in prices.csv.`,
      ]
    : [];
}
