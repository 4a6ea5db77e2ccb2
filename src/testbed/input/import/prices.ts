import { parseAmounts } from "../../../base/quantity.js";
import { keys } from "../../../cloud/config/keys.js";
import { simulationSchema } from "../../../cloud/config/simulation.js";
import { pricePerHour } from "../../../cloud/fleet/pricing.js";
import { nameOfKey, priceKeyOf } from "../prices/price-list.js";
import type { PriceList, PriceRow } from "../prices/price-list.js";
import type { Machine } from "./machines.js";
import type { Names } from "./names.js";
import type { Notes } from "./notes.js";
import { sortedValues } from "../../../base/order.js";

const spotDiscount = 0.6;

export interface Prices {
  rows: PriceRow[];
  of(machine: Machine): number;
}

/** The user's price wins over the one that nodes carry, and that over a guess. */
export function importPrices(machines: Machine[], given: PriceList, names: Names, notes: Notes): Prices {
  const { rates } = simulationSchema.parse({});
  const rows: PriceList = new Map();
  const keyOf = ({ labels, capacity }: Machine): ReturnType<typeof priceKeyOf> =>
    priceKeyOf(labels, capacity);
  const used = new Set(machines.map((machine) => nameOfKey(keyOf(machine))));
  for (const row of sortedValues(given).filter(({ source }) => source !== "guessed")) {
    // The list may be one that an anonymous import wrote.
    const own = used.has(nameOfKey(row))
      ? row
      : { ...row, instanceType: names.value(keys.instanceType, row.instanceType) };
    rows.set(nameOfKey(own), own);
    if (!used.has(nameOfKey(own)) && !own.size)
      notes.add("no node is of that type and capacity, so it only stays in prices.csv", {
        kind: "price of",
        name: nameOfKey(own),
      });
  }
  for (const machine of machines) {
    const [key, { statedPrice }] = [keyOf(machine), machine];
    if (statedPrice && rows.get(nameOfKey(key))?.source !== "given")
      rows.set(nameOfKey(key), { ...key, pricePerHour: statedPrice, source: "dump", isEdited: false });
  }
  for (const machine of machines) {
    const key = keyOf(machine);
    if (rows.has(nameOfKey(key))) continue;
    const onDemand =
      rows.get(nameOfKey({ ...key, capacityType: "on-demand" }))?.pricePerHour ??
      pricePerHour(parseAmounts(machine.capacity), rates);
    const guess =
      Number((onDemand * (key.capacityType === "spot" ? 1 - spotDiscount : 1)).toFixed(4)) || 0.0001;
    rows.set(nameOfKey(key), { ...key, pricePerHour: guess, source: "guessed", isEdited: false });
    notes.add(
      `guessed from CPU, memory and GPUs, with ${100 * spotDiscount}% off for spot, until you edit prices.csv`,
      { kind: "price of", name: nameOfKey(key) },
    );
  }
  return {
    rows: sortedValues(rows),
    of(machine) {
      const row = rows.get(nameOfKey(keyOf(machine))) as PriceRow;
      return row.source === "given" ? row.pricePerHour : (machine.statedPrice ?? row.pricePerHour);
    },
  };
}
