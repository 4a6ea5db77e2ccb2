import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { withCluster } from "../kube/connect.js";
import { importedFiles, importFiles } from "../testbed/input/import/files.js";
import type { Imported } from "../testbed/input/import/files.js";
import { Inventory } from "../testbed/input/import/inventory.js";
import { readCluster } from "../testbed/input/import/live.js";
import { replayFiles } from "../testbed/input/import/replay.js";
import { readDump } from "../testbed/input/dump/read-dump.js";
import { readPriceList } from "../testbed/input/prices/price-list.js";
import { openOut, writeFiles } from "../testbed/report/out-directory.js";
import { guarded } from "./guard.js";
import { pastReader } from "./history.js";
import type { HistoryOptions } from "./history.js";

export interface ImportOptions extends HistoryOptions {
  /** Dumps, a /snapshotz, or the autoscaler's Helm values. Each is a file, a directory, or "-" for standard input. */
  files?: string[];
  /** A live cluster, which is only read. Files add to it. */
  kubeconfig?: string;
  context?: string;
  out: string;
  /** Each is `GROUP=POOL` or `GROUP=LABEL=VALUE`. */
  match?: string[];
  /** A prices.csv. */
  prices?: string;
  anonymise?: boolean;
  /** Overwrite the files of an earlier import. */
  force?: boolean;
}

export type ImportSummary = Omit<Imported, "files"> & { files: string[] };

/** Writes groups, prices, workloads, their placement, and a scenario.yaml that runs as it is. */
export function importCluster(options: ImportOptions): Promise<ImportSummary> {
  const { files = [], out } = options;
  return guarded(async () => {
    const isLive = (options.kubeconfig ?? options.context) !== undefined;
    if (files.length === 0 && !isLive)
      throw new InputError("Pass a dump with -f, or a live cluster with --kubeconfig.");
    const readPast = pastReader(options);
    const names = [...importedFiles, ...(options.prometheus === undefined ? [] : replayFiles)];
    const existing = names.map((name) => join(out, name)).find((path) => existsSync(path));
    if (existing && !options.force)
      throw new InputError(
        `${existing} exists, and may hold your edits. Choose another --out, or pass --force.`,
      );
    const priceList = options.prices === undefined ? undefined : await readPriceList(options.prices);
    const inventory = new Inventory(options.groupBy);
    if (isLive) await withCluster(options, (client) => readCluster(client, inventory));
    for (const file of new Set(files)) await readDump(file, inventory);
    const imported = importFiles(inventory, { ...options, priceList, past: await readPast(inventory) });
    await openOut(out, []);
    await writeFiles(out, imported.files);
    // They may be the user's own by now, so they stay.
    const stale = replayFiles.filter((name) => !(name in imported.files) && existsSync(join(out, name)));
    if (stale.length > 0)
      imported.notes.push(
        `${out} still holds ${stale.join(", ")}, which this scenario does not use${options.anonymise ? ", and which may have the real names" : ""}`,
      );
    return { ...imported, files: Object.keys(imported.files).map((name) => join(out, name)) };
  });
}
