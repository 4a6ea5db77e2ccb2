import type { Progress } from "../../../base/progress.js";
import { someOf } from "../../../base/wording.js";
import type { Config } from "../../../cloud/config/config.js";
import type { Input } from "../../../cloud/config/documents.js";
import { configOf, patched } from "../../../cloud/config/input.js";
import type { Offering } from "../../../cloud/config/offerings.js";
import { nameOfKey, priceKeyOf, readPriceList } from "./price-list.js";
import type { PriceList } from "./price-list.js";

/** An offering whose price is a guess. One without a price goes by the rates. */
export interface Guess {
  group: string;
  place: string;
  type: string;
  pricePerHour: number | undefined;
}

/** Prices what has no price, puts the edited rows over the groups' own, and warns of the guesses that are left. */
export async function withPrices(
  input: Input,
  file: string,
  warn: Progress,
): Promise<{ input: Input; guesses: Guess[]; prices: PriceList }> {
  const list = await readPriceList(file);
  const unused = new Set(
    [...list].filter(([, { isEdited, size }]) => isEdited && !size).map(([name]) => name),
  );
  const [guessed, unlisted] = [new Set<string>(), new Set<string>()];
  const guesses: Guess[] = [];
  function listedPrice(
    group: string,
    { template, place, pricePerHour }: Offering,
  ): { pricePerHour?: number } {
    const name = nameOfKey(priceKeyOf(template.labels, template.status.capacity));
    const row = list.get(name);
    unused.delete(name);
    const isTaken = row && (row.isEdited || pricePerHour === undefined);
    const isGuessed = row
      ? row.source === "guessed" && (isTaken || row.pricePerHour === pricePerHour)
      : pricePerHour === undefined;
    if (isGuessed) {
      (row ? guessed : unlisted).add(name);
      guesses.push({ group, place, type: name, pricePerHour: row?.pricePerHour });
    }
    return isTaken ? { pricePerHour: row.pricePerHour } : {};
  }
  const groups = configOf(input).groups.map(({ id, offerings, behaviour }) => {
    const prices = offerings.map((each) => [each.entry, listedPrice(id, each)] as const);
    if (!behaviour.offerings) return [id, prices[0]?.[1]];
    const byEntry = new Map(prices);
    return [id, { offerings: [...byEntry].map(([entry, price]) => ({ ...entry, ...price })) }];
  });
  if (unused.size > 0) warn(`${file}: no group has ${someOf([...unused], 10)}, so that price is not used`);
  if (unlisted.size > 0)
    warn(
      `${file}: has no row for ${someOf([...unlisted], 10)}; add one, or its price is a guess from the rates`,
    );
  if (guessed.size > 0)
    warn(
      `${file}: cost rests on the guessed price of ${someOf([...guessed], 10)}; correct pricePerHour there`,
    );
  const patch = { simulation: { groups: Object.fromEntries(groups) as object } };
  return { input: patched(input, patch, input.config.source), guesses, prices: list };
}

/** A price that the scenario's simulation has since replaced is the user's own. */
export const guessesIn = ({ groups }: Config, guesses: Guess[]): Guess[] =>
  guesses.filter(({ group, place, pricePerHour }) =>
    groups
      .find(({ id }) => id === group)
      ?.offerings.some((each) => each.place === place && each.pricePerHour === pricePerHour),
  );
