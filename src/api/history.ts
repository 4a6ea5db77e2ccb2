import { InputError } from "../base/errors.js";
import type { Inventory } from "../testbed/input/import/inventory.js";
import { poolKeysFor } from "../testbed/input/import/past-nodes.js";
import { periodOf } from "../testbed/input/prometheus/period.js";
import type { PeriodOptions } from "../testbed/input/prometheus/period.js";
import { queriesOf } from "../testbed/input/prometheus/queries.js";
import type { QueryOptions } from "../testbed/input/prometheus/queries.js";
import type { Past } from "../testbed/input/prometheus/recording.js";
import { readSaved, savingScript } from "../testbed/input/prometheus/saved.js";
import { askServer } from "../testbed/input/prometheus/server.js";
import type { ServerOptions } from "../testbed/input/prometheus/server.js";

export interface HistoryOptions extends PeriodOptions, QueryOptions, ServerOptions {
  /** A server's URL, or a directory of its saved replies. */
  prometheus?: string;
  groupBy?: string;
}

function refuseAny(options: HistoryOptions, names: (keyof HistoryOptions)[], why: string): void {
  const given = names.find((name) => options[name] !== undefined);
  if (given) throw new InputError(`--${given}: ${why}.`);
}

/** Checks the options at once, and returns what reads the past once the dump has shown what is needed of it. */
export function pastReader(options: HistoryOptions): (inventory: Inventory) => Promise<Past | undefined> {
  const { prometheus } = options;
  if (prometheus === undefined) {
    refuseAny(options, ["from", "to", "step", "selector", "query", "timeout"], "needs --prometheus");
    return () => Promise.resolve(undefined);
  }
  if (!prometheus.includes("://")) {
    refuseAny(
      options,
      ["selector", "query", "timeout"],
      "saved replies are not asked again; pass it to `queries`",
    );
    return (inventory) => readSaved(prometheus, options, (remark) => inventory.skipped(remark));
  }
  const period = periodOf(options);
  const { cpu, ...others } = queriesOf(options, poolKeysFor(options.groupBy), period.step);
  return ({ hpas }) => askServer(prometheus, hpas.size > 0 ? { ...others, cpu } : others, period, options);
}

export function queriesScript(options: HistoryOptions & { prometheus: string }): string {
  const period = periodOf(options);
  return savingScript(
    options.prometheus,
    queriesOf(options, poolKeysFor(options.groupBy), period.step),
    period,
  );
}
