import { countGpus, parseAmounts } from "../../base/quantity.js";
import type { Amounts } from "../../base/quantity.js";
import type { Offering } from "../config/offerings.js";
import type { Rates } from "../config/simulation.js";

export function pricePerHour(amounts: Amounts, rates: Rates): number {
  return (
    (amounts.get("cpu") ?? 0) * rates.cpuPerHour +
    ((amounts.get("memory") ?? 0) / 2 ** 30) * rates.memoryGiBPerHour +
    countGpus(amounts) * rates.gpuPerHour
  );
}

export function nodePricePerHour(offering: Offering, rates: Rates): number {
  return offering.pricePerHour ?? pricePerHour(parseAmounts(offering.template.status.capacity), rates);
}
