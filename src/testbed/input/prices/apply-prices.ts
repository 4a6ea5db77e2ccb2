import type { Progress } from "../../../base/progress.js";
import { someOf } from "../../../base/wording.js";
import type { Input } from "../../../cloud/config/documents.js";
import { configOf, patched } from "../../../cloud/config/input.js";
import type { Offering } from "../../../cloud/config/offerings.js";
import { nameOfKey, priceKeyOf, readPriceList } from "./price-list.js";

/** Prices what has no price, puts the edited rows over the groups' own, and warns of the guesses that are left. */
export async function withPrices(input: Input, file: string, warn: Progress): Promise<Input> {
  const list = await readPriceList(file);
  const unused = new Set([...list].filter(([, { isEdited }]) => isEdited).map(([name]) => name));
  const [guessed, unlisted] = [new Set<string>(), new Set<string>()];
  function listedPrice({ template, pricePerHour }: Offering): { pricePerHour?: number } {
    const name = nameOfKey(priceKeyOf(template.labels, template.status.capacity));
    const row = list.get(name);
    unused.delete(name);
    const isTaken = row && (row.isEdited || pricePerHour === undefined);
    if (row?.source === "guessed" && (isTaken || row.pricePerHour === pricePerHour)) guessed.add(name);
    if (!row && pricePerHour === undefined) unlisted.add(name);
    return isTaken ? { pricePerHour: row.pricePerHour } : {};
  }
  const groups = configOf(input).groups.map(({ id, offerings, behaviour }) => {
    if (!behaviour.offerings) return [id, listedPrice(offerings[0])];
    const byEntry = new Map(offerings.map((each) => [each.entry, listedPrice(each)]));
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
  return patched(
    input,
    { simulation: { groups: Object.fromEntries(groups) as object } },
    input.config.source,
  );
}
