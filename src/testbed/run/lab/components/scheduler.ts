import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Component, Site } from "../site.js";

export function controllerArgs({ kubeconfig }: Site): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    "--secure-port=0",
    "--leader-elect=false",
    "--kube-api-qps=2000",
    "--kube-api-burst=4000",
  ];
}

/** A pod's backoff grows with its attempts, so one that is not scaled lets new pods overtake those that have waited. */
async function fasterFlags({ directory, kubeconfig }: Site, speed: number): Promise<string[]> {
  const file = join(directory, "scheduler.json");
  const config = {
    apiVersion: "kubescheduler.config.k8s.io/v1",
    kind: "KubeSchedulerConfiguration",
    // With a file, the flags for these are ignored.
    clientConnection: { kubeconfig, qps: 2000, burst: 4000 },
    leaderElection: { leaderElect: false },
    podMaxBackoffSeconds: Math.ceil(10 / speed),
  };
  await writeFile(file, JSON.stringify(config));
  return [`--config=${file}`];
}

export const scheduler: Component = async (site, extraArgs) => {
  const { speed = 1, processes, programs } = site;
  const args = [...controllerArgs(site), ...(speed > 1 ? await fasterFlags(site, speed) : []), ...extraArgs];
  processes.start("scheduler", { file: programs.binaries["kube-scheduler"], args });
};
