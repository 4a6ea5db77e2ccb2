import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Fields } from "../../../../base/yaml.js";
import { schedulerKind } from "../../../input/scenario/scheduler.js";
import type { Component, Site } from "../site.js";

const rate = { qps: 2000, burst: 4000 };

export function controllerArgs({ kubeconfig }: Site): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    "--secure-port=0",
    "--leader-elect=false",
    `--kube-api-qps=${rate.qps}`,
    `--kube-api-burst=${rate.burst}`,
  ];
}

/**
 * In a cluster without any node, the scheduler does not wait for one. It retries each pod after a backoff of up to 10 s, so
 * waits would snap to that grid. No real cluster is empty, and a spare node would count against the autoscaler's limits.
 */
async function emptyClusterTuning(site: Site): Promise<Fields | undefined> {
  const canBeEmpty = site.isForRun && (await site.config()).groups.every(({ min }) => min === 0);
  const hasOwnBackoff = site.scheduler?.podInitialBackoffSeconds !== undefined;
  return canBeEmpty && !hasOwnBackoff ? { podMaxBackoffSeconds: 1 } : undefined;
}

async function configArgs(site: Site): Promise<string[]> {
  const { directory, kubeconfig, scheduler: config } = site;
  const tuning = await emptyClusterTuning(site);
  if (!config && !tuning) return [];
  const file = join(directory, "scheduler.json");
  // With a config file the scheduler ignores its flags for these, and a real cluster's file would name that cluster.
  const wiring = { clientConnection: { kubeconfig, ...rate }, leaderElection: { leaderElect: false } };
  await writeFile(file, JSON.stringify({ ...schedulerKind, ...tuning, ...config, ...wiring }));
  return [`--config=${file}`];
}

export const scheduler: Component = async (site, extraArgs) =>
  site.processes.start("scheduler", {
    file: site.programs.binaries["kube-scheduler"],
    args: [...controllerArgs(site), ...(await configArgs(site)), ...extraArgs],
  });
