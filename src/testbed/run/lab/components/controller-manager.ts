import { join } from "node:path";
import type { Component } from "../site.js";
import { controllerArgs } from "./scheduler.js";

export const controllerManager: Component = async (site, extraArgs) => {
  const { processes, programs, secrets, client } = site;
  processes.start("controller-manager", {
    file: programs.binaries["kube-controller-manager"],
    args: [
      ...controllerArgs(site),
      // The ttl controller would rewrite every node each time the cluster passes a size boundary.
      `--controllers=*,-ttl${programs.kwok ? "" : ",-nodelifecycle"}`,
      // Longer than kwok's leases, which are slow so that 5,000 of them cost little.
      "--node-monitor-grace-period=15m",
      `--service-account-private-key-file=${secrets.signer}`,
      `--root-ca-file=${secrets.ca}`,
      `--flex-volume-plugin-dir=${join(site.directory, "volume-plugins")}`,
      ...extraArgs,
    ],
  });
  await processes.waitFor("controller-manager", () =>
    client.text("GET", "/api/v1/namespaces/default/serviceaccounts/default"),
  );
};
