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

export const scheduler: Component = (site, extraArgs) =>
  site.processes.start("scheduler", {
    file: site.programs.binaries["kube-scheduler"],
    args: [...controllerArgs(site), ...extraArgs],
  });
