import { writeFile } from "node:fs/promises";
import { join } from "node:path";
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

async function configArgs({ directory, kubeconfig, scheduler: config }: Site): Promise<string[]> {
  if (!config) return [];
  const file = join(directory, "scheduler.json");
  // With a config file the scheduler ignores its flags for these, and a real cluster's file would name that cluster.
  const wiring = { clientConnection: { kubeconfig, ...rate }, leaderElection: { leaderElect: false } };
  await writeFile(file, JSON.stringify({ ...schedulerKind, ...config, ...wiring }));
  return [`--config=${file}`];
}

export const scheduler: Component = async (site, extraArgs) =>
  site.processes.start("scheduler", {
    file: site.programs.binaries["kube-scheduler"],
    args: [...controllerArgs(site), ...(await configArgs(site)), ...extraArgs],
  });
