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

async function configArgs({ clock, directory, kubeconfig, scheduler: own }: Site): Promise<string[]> {
  const config = clock.schedulerConfigFor(own);
  if (!config) return [];
  const file = join(directory, "scheduler.json");
  // With a file, the flags for these are ignored. One from a real cluster would also name that cluster.
  const wiring = { clientConnection: { kubeconfig, ...rate }, leaderElection: { leaderElect: false } };
  await writeFile(file, JSON.stringify({ ...schedulerKind, ...config, ...wiring }));
  return [`--config=${file}`];
}

export const scheduler: Component = async (site, extraArgs) =>
  site.processes.start("scheduler", {
    file: site.programs.binaries["kube-scheduler"],
    args: [...controllerArgs(site), ...(await configArgs(site)), ...extraArgs],
  });
