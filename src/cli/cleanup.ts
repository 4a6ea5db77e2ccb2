import { InputError } from "../base/errors.js";
import { cleanUp, stopDeployment } from "../cloud/state/cleanup.js";
import { giveClusterBack } from "../testbed/run/cluster-loan.js";
import { changeCluster } from "./cluster.js";
import type { ClusterFlags, OutputFlags } from "./flags.js";
import { printResult, progress } from "./output.js";

interface CleanupFlags extends ClusterFlags, OutputFlags {
  name: string;
  dryRun: boolean;
  run: boolean;
  stopDeployment?: string;
}

export async function cleanup(flags: CleanupFlags): Promise<void> {
  const { name: owner, dryRun } = flags;
  if (flags.run) {
    if (dryRun || flags.stopDeployment)
      throw new InputError("--run leaves the provider running, and has no dry run; drop the other flag.");
    const wasUndone = await changeCluster(flags, (client, namespace) =>
      giveClusterBack({ client, namespace, owner }),
    );
    return printResult(flags, { wasUndone }, () =>
      wasUndone ? "the run is undone" : `no run has provider "${owner}"`,
    );
  }
  const objects = await changeCluster(flags, async (client, namespace) => {
    if (flags.stopDeployment && !dryRun)
      await stopDeployment(client, { namespace, name: flags.stopDeployment });
    const isStopped = flags.stopDeployment !== undefined;
    return cleanUp(client, {
      namespace,
      owner,
      dryRun,
      isStopped,
      warn: (text) => progress(`warning: ${text}`),
    });
  });
  const lines = objects.map((object) => `${object} ${dryRun ? "would be deleted" : "deleted"}`);
  printResult(flags, { dryRun, objects }, () => lines.join("\n") || `nothing belongs to provider "${owner}"`);
}
