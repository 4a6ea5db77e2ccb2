import { keys } from "../config/keys.js";
import { packageFile } from "../package-files.js";
import type { ControlPlane } from "./control-plane.js";
import type { Processes } from "./processes.js";

export interface KwokOptions {
  binary: string;
  directory: string;
  partitions: string[];
  args: string[];
}

/** One controller per partition. */
export async function startKwok(
  plane: ControlPlane,
  processes: Processes,
  options: KwokOptions,
): Promise<void> {
  // In a resumed lab, the new controllers would otherwise wait for the old ones' leases to run out.
  await plane.client.text("DELETE", "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases", {
    timeoutMs: 60_000,
  });
  for (const [index, partition] of options.partitions.entries()) {
    processes.start(`kwok-${partition}`, {
      file: options.binary,
      // Keeps the user's own ~/.kwok/kwok.yaml out of the lab.
      env: { KWOK_WORKDIR: options.directory },
      args: [
        `--kubeconfig=${plane.kubeconfig}`,
        `--config=${packageFile("deploy/chart/files/kwok.yaml")}`,
        `--manage-nodes-with-annotation-selector=${keys.kwok}=fake`,
        `--manage-nodes-with-label-selector=${keys.partition}=${partition}`,
        "--node-lease-duration-seconds=600",
        `--cidr=10.${128 + ((index * 2) % 128)}.0.1/15`,
        ...options.args,
      ],
    });
  }
}
