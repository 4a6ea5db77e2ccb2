import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gatherPrograms } from "../../src/testbed/run/install/programs.js";
import { startComponent } from "../../src/testbed/run/lab/lab.js";
import { Processes } from "../../src/testbed/run/lab/processes.js";
import { prepareSite } from "../../src/testbed/run/lab/site.js";

/** A real control plane of the caller's own. */
export async function startCluster({ hasKwok = false, args = {} } = {}) {
  const directory = mkdtempSync(join(tmpdir(), "kgp-"));
  const processes = new Processes(directory);
  const progress = console.error;
  const found = await gatherPrograms({ autoscaler: false, kwok: "find", progress });
  const programs = { ...found, kwok: hasKwok ? "kwok" : undefined };
  const site = await prepareSite({ name: "test", directory, programs, processes, args, progress });
  const start = (name) => startComponent(site, name);
  for (const name of ["etcd", "apiserver", "scheduler", "controller-manager"]) await start(name);
  const stop = async () => {
    site.close();
    await processes.stopAll();
    rmSync(directory, { recursive: true, force: true });
  };
  return { ...site, start, stop };
}
