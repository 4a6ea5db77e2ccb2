import { packageFile } from "../../../../base/package-files.js";
import { defaultConfigMap } from "../../../../cloud/config/keys.js";
import { labNamespace } from "../site.js";
import type { Component } from "../site.js";

export const provider: Component = async (site, extraArgs) => {
  const { processes, httpAddress } = site;
  await site.config();
  site.progress("starting the provider");
  processes.start("provider", {
    file: process.execPath,
    stopsGracefully: true,
    args: [
      packageFile("dist/cli/main.js"),
      "serve",
      `--kubeconfig=${site.kubeconfig}`,
      `--namespace=${labNamespace}`,
      `--config-map=${defaultConfigMap}`,
      `--listen=${site.address}`,
      `--http-listen=${httpAddress}`,
      "--on-cleanup=keep",
      // No node of a lab has a kubelet to make its CSINode.
      "--csi-nodes-for-all",
      ...(site.programs.kwok ? [] : ["--register-ready"]),
      ...(site.isForRun ? ["--in-lab"] : []),
      ...extraArgs,
    ],
  });
  await processes.waitFor(
    "provider",
    async () => (await fetch(`http://${httpAddress}/readyz`, { signal: AbortSignal.timeout(2000) })).ok,
  );
};
