import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findControlPlane } from "../../src/lab/binaries.js";
import { startControlPlane } from "../../src/lab/control-plane.js";
import { Processes } from "../../src/lab/processes.js";

/** A real control plane of the caller's own. */
export async function startCluster({ hasKwok = false, args = {} } = {}) {
  const directory = mkdtempSync(join(tmpdir(), "kgp-"));
  const processes = new Processes(directory);
  const binaries = await findControlPlane(console.error);
  const plane = await startControlPlane({ name: "test", directory, binaries, processes, hasKwok, args });
  const stop = async () => {
    plane.client.close();
    await processes.stopAll();
    rmSync(directory, { recursive: true, force: true });
  };
  return { ...plane, directory, processes, stop };
}
