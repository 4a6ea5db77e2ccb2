import { fork } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { packageFile } from "../../../base/package-files.js";
import type { LabInfo } from "./lab.js";
import { logFile, tailOf } from "./processes.js";
import { labDirectory } from "./registry.js";
import type { LabPlan } from "./supervisor.js";

/** Has a supervisor in a session of its own run the lab, and waits until that is up. */
export async function detach(plan: LabPlan, signal: AbortSignal): Promise<LabInfo> {
  const { name } = plan;
  const log = logFile(labDirectory(name), "supervisor");
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  const output = openSync(log, "w");
  const child = fork(packageFile("dist/cli/supervisor-main.js"), {
    detached: true,
    stdio: ["ignore", output, output, "ipc"],
    serialization: "advanced",
  });
  closeSync(output);
  signal.addEventListener("abort", () => child.kill());
  child.send(plan);
  const info = await Promise.race([
    once(child, "message").then(([reply]) => reply as LabInfo),
    once(child, "exit").then(() => undefined),
  ]);
  if (!info) {
    throw new Error(
      `lab "${name}" did not start; \`lab logs ${name}\` has more, and \`lab down ${name}\` removes it.\n${await tailOf(log, 25)}`,
    );
  }
  child.disconnect();
  child.unref();
  return info;
}
