import { countGpus, parseAmounts } from "../../base/quantity.js";
import type { Amounts } from "../../base/quantity.js";
import type { GroupSpec } from "../config/groups.js";
import type { Rates } from "../config/simulation.js";

export function pricePerHour(amounts: Amounts, rates: Rates): number {
  return (
    (amounts.get("cpu") ?? 0) * rates.cpuPerHour +
    ((amounts.get("memory") ?? 0) / 2 ** 30) * rates.memoryGiBPerHour +
    countGpus(amounts) * rates.gpuPerHour
  );
}

export function nodePricePerHour({ behaviour, template }: GroupSpec, rates: Rates): number {
  return behaviour.pricePerHour ?? pricePerHour(parseAmounts(template.status.capacity), rates);
}
