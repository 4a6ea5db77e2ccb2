import { join } from "node:path";
import { goDuration } from "../../clock/scaled/autoscaler-timers.js";
import type { Component } from "../site.js";
import { controllerArgs } from "./scheduler.js";

/** Sweeps over every node or claim have floors, or they would take the machine; so has the time that kwok gets to take a node up. */
const fasterFlags = (speed: number): string[] => [
  `--node-monitor-period=${goDuration(Math.max(5 / speed, 0.5))}`,
  `--node-startup-grace-period=${goDuration(Math.max(60 / speed, 10))}`,
  `--pvclaimbinder-sync-period=${goDuration(Math.max(15 / speed, 1))}`,
  `--node-eviction-rate=${0.1 * speed}`,
  `--secondary-node-eviction-rate=${0.01 * speed}`,
];

export const controllerManager: Component = async (site, extraArgs) => {
  const { processes, programs, secrets, client, speed = 1 } = site;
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
      ...(speed > 1 ? fasterFlags(speed) : []),
      ...extraArgs,
    ],
  });
  await processes.waitFor("controller-manager", () =>
    client.text("GET", "/api/v1/namespaces/default/serviceaccounts/default"),
  );
};
