import { cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../../base/errors.js";
import { isStopped } from "../../../base/process-id.js";
import { launchLab } from "./lab.js";
import type { RunningLab } from "./lab.js";
import { Processes } from "./processes.js";
import type { SiteOptions } from "./site.js";
import { followStarvation } from "./starvation.js";

export interface ThrowawayOptions extends Omit<SiteOptions, "name" | "directory" | "processes"> {
  /** Where the components' logs are kept when the lab is gone. */
  logs?: string;
}

async function keepLogs(directory: string, destination: string): Promise<void> {
  // A directory that cp made would be as private as the lab's, and no other user could merge or archive the results.
  await mkdir(destination, { recursive: true });
  await cp(join(directory, "logs"), destination, { recursive: true });
}

/** A lab in a temporary directory, which ends with this process at the latest. */
export async function launchThrowaway(
  options: ThrowawayOptions,
): Promise<RunningLab & { checkHealth(): void; stoppedPrograms(): string[]; starvedSeconds: () => number }> {
  const directory = await mkdtemp(join(tmpdir(), "kwok-run-"));
  const processes = new Processes(directory, { signal: options.signal });
  async function discard(): Promise<void> {
    if (options.logs)
      await keepLogs(directory, options.logs).catch((error: unknown) =>
        options.progress(`warning: the logs could not be kept: ${messageOf(error)}`),
      );
    await rm(directory, { recursive: true, force: true });
  }
  const lab = await launchLab({ ...options, name: "run", directory, processes }).catch(
    async (error: unknown) => {
      await discard();
      throw error;
    },
  );
  let stopping: Promise<void> | undefined;
  return {
    ...lab,
    stop: () => (stopping ??= lab.stop().then(discard)),
    stoppedPrograms: () =>
      Object.entries(processes.pids).flatMap(([name, pid]) => (isStopped(pid) ? [name] : [])),
    starvedSeconds: followStarvation(() => processes.pids),
    checkHealth() {
      if (processes.deaths[0]) throw new Error(processes.deaths[0].report);
    },
  };
}
