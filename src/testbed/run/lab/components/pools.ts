import { packageFile } from "../../../../base/package-files.js";
import { poolApiVersion } from "../../../input/workload/pool.js";
import type { Component } from "../site.js";

export const pools: Component = async ({ hasPools, processes, kubeconfig, client }, extraArgs) => {
  if (!hasPools) return;
  const args = [
    packageFile("dist/cli/main.js"),
    "pools",
    "serve",
    `--kubeconfig=${kubeconfig}`,
    ...extraArgs,
  ];
  processes.start("pools", { file: process.execPath, args });
  // The last kind that it installs.
  await processes.waitFor("pools", () => client.text("GET", `/apis/${poolApiVersion}/statefulsetpools`));
};
