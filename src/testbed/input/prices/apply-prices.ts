import type { Progress } from "../../../base/progress.js";
import { someOf } from "../../../base/wording.js";
import type { Input } from "../../../cloud/config/documents.js";
import { configOf, patched } from "../../../cloud/config/input.js";
import type { Offering } from "../../../cloud/config/offerings.js";
import { nameOfKey, priceKeyOf, readPriceList } from "./price-list.js";

/** Puts the rows that were edited since the import over the groups' own prices, and warns of the guesses that are left. */
export async function withPrices(input: Input, file: string, warn: Progress): Promise<Input> {
  const list = await readPriceList(file);
  const unused = new Set([...list].filter(([, { isEdited }]) => isEdited).map(([name]) => name));
  const guessed = new Set<string>();
  function editedPrice({ template, pricePerHour }: Offering): { pricePerHour?: number } {
    const name = nameOfKey(priceKeyOf(template.labels, template.status.capacity));
    const row = list.get(name);
    unused.delete(name);
    if (row?.source === "guessed" && row.pricePerHour === pricePerHour) guessed.add(name);
    return row?.isEdited ? { pricePerHour: row.pricePerHour } : {};
  }
  const groups = configOf(input).groups.map(({ id, offerings, behaviour }) => {
    if (!behaviour.offerings) return [id, editedPrice(offerings[0])];
    const byEntry = new Map(offerings.map((each) => [each.entry, editedPrice(each)]));
    return [id, { offerings: [...byEntry].map(([entry, price]) => ({ ...entry, ...price })) }];
  });
  if (unused.size > 0) warn(`${file}: no group has ${someOf([...unused], 10)}, so that price is not used`);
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
