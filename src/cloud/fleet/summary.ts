import type { Fleet } from "./fleet.js";

/** What becomes of one group's instances that have no Node. Nothing in the cluster shows it. */
export interface InstanceSummary {
  booting: number;
  neverRegister: number;
  /** By error code. */
  failed: Record<string, number>;
  /** A sentence for each of a few, by name. */
  examples: Record<string, string>;
}

const mostExamples = 100;

export function summariseInstances({ groups }: Fleet): Record<string, InstanceSummary> {
  let examples = 0;
  const entries = [...groups.values()]
    .filter(({ counts }) => counts.launching + counts.failed > 0)
    .map(({ id, unsettled }) => {
      const summary: InstanceSummary = { booting: 0, neverRegister: 0, failed: {}, examples: {} };
      for (const { name, life } of unsettled) {
        if (life.state === "failed")
          summary.failed[life.error.code] = (summary.failed[life.error.code] ?? 0) + 1;
        else if (life.state === "launching")
          summary[life.createAt === Infinity ? "neverRegister" : "booting"]++;
        else continue;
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
