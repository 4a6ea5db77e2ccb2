import { cleanUp, stopDeployment } from "../kube/cleanup.js";
import { changeCluster } from "./cluster.js";
import type { ClusterFlags, OutputFlags } from "./flags.js";
import { printResult } from "./output.js";

interface CleanupFlags extends ClusterFlags, OutputFlags {
  name: string;
  dryRun: boolean;
  stopDeployment?: string;
}

export async function cleanup(flags: CleanupFlags): Promise<void> {
  const { name: owner, dryRun } = flags;
  const objects = await changeCluster(flags, async (client, namespace) => {
    if (flags.stopDeployment && !dryRun)
      await stopDeployment(client, { namespace, name: flags.stopDeployment });
    return cleanUp(client, { namespace, owner, dryRun });
  });
  const lines = objects.map((object) => `${object} ${dryRun ? "would be deleted" : "deleted"}`);
  printResult(flags, { dryRun, objects }, () => lines.join("\n") || `nothing belongs to provider "${owner}"`);
}
