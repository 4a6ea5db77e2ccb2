import type { Fleet } from "./fleet.js";
import { nodePricePerHour } from "./pricing.js";

/** What becomes of one group's instances that have no Node. Nothing in the cluster shows it. */
export interface InstanceSummary {
  booting: number;
  neverRegister: number;
  /** By place, what the instances that boot or never register cost in an hour. */
  prices?: Record<string, number>;
  /** By error code. */
  failed: Record<string, number>;
  /** A sentence for each of a few, by name. */
  examples: Record<string, string>;
}

const mostExamples = 100;

export function summariseInstances(fleet: Fleet): Record<string, InstanceSummary> {
  const { groups, config } = fleet;
  let examples = 0;
  const entries = [...groups.values()]
    .filter(({ counts }) => counts.launching + counts.failed > 0)
    .map(({ id, unsettled }) => {
      const prices: Record<string, number> = {};
      const summary: InstanceSummary = { booting: 0, neverRegister: 0, prices, failed: {}, examples: {} };
      for (const instance of unsettled) {
        const { name, place, life } = instance;
        if (life.state === "failed")
          summary.failed[life.error.code] = (summary.failed[life.error.code] ?? 0) + 1;
        else if (life.state === "launching") {
          summary[life.createAt === Infinity ? "neverRegister" : "booting"]++;
          prices[place] =
            (prices[place] ?? 0) +
            nodePricePerHour(fleet.offeringOf(instance), config.settings.simulation.rates);
        } else continue;
        if (examples++ >= mostExamples) continue;
        if (life.state === "failed")
          summary.examples[name] =
            `its launch failed with ${life.error.code}: ${life.error.message.slice(0, 300)}`;
        else
          summary.examples[name] =
            life.createAt === Infinity
              ? "it will never register, by its group's neverRegisterRate"
              : "it is still booting";
      }
      return [id, summary] as const;
    });
  return Object.fromEntries(entries);
}
