import { createHash } from "node:crypto";
import { basename, resolve } from "node:path";
import { execa } from "execa";
import { keys } from "../config/keys.js";
import { InputError } from "../errors.js";
import { onPath } from "./binaries.js";
import type { Command } from "./processes.js";

export type Autoscaler = { binary: string } | { image: string; engine: string };

export const howToSupplyAutoscaler =
  "Pass --autoscaler PATH (or set CLUSTER_AUTOSCALER) for a cluster-autoscaler binary, or --autoscaler-image IMAGE with docker or podman.";

export function findAutoscaler(options: {
  autoscaler?: string;
  autoscalerImage?: string;
}): Autoscaler | undefined {
  const { autoscaler, autoscalerImage: image } = options;
  if (image && autoscaler)
    throw new InputError("--autoscaler and --autoscaler-image are both given; keep one.");
  if (image) {
    if (!/^\w[\w./:@-]*$/.test(image))
      throw new InputError(`--autoscaler-image: "${image}" is not an image name.`);
    const engine = onPath("docker", "podman");
    if (!engine)
      throw new InputError(
        "--autoscaler-image needs docker or podman on PATH; install one, or pass --autoscaler PATH.",
      );
    return { image, engine };
  }
  const named = autoscaler ?? (process.env.CLUSTER_AUTOSCALER || undefined);
  const binary = named ? onPath(named, resolve(named)) : onPath("cluster-autoscaler");
  if (named && !binary) {
    throw new InputError(
      `${autoscaler ? "--autoscaler" : "CLUSTER_AUTOSCALER"}: ${named} is not an executable file. Check the path and its permissions.`,
    );
  }
  return binary ? { binary: resolve(binary) } : undefined;
}

/** Where a lab's autoscaler differs from a stock one. Its scaling decisions and timings are left at their defaults. */
export const labTuning = [
  "--leader-elect=false",
  "--v=1",
  "--kube-client-qps=1000",
  "--kube-client-burst=2000",
  `--balancing-ignore-label=${keys.partition}`,
];

export function autoscalerArgs(wiring: {
  kubeconfig: string;
  cloudConfig: string;
  metricsAddress: string;
}): string[] {
  return [
    "--cloud-provider=externalgrpc",
    `--cloud-config=${wiring.cloudConfig}`,
    `--kubeconfig=${wiring.kubeconfig}`,
    `--address=${wiring.metricsAddress}`,
    ...labTuning,
  ];
}

function containerName(directory: string): string {
  return `kwok-grpc-provider-${createHash("sha256").update(directory).digest("hex").slice(0, 12)}`;
}

export function autoscalerCommand(autoscaler: Autoscaler, directory: string, args: string[]): Command {
  if ("binary" in autoscaler) return { file: autoscaler.binary, args };
  // The lab's files are readable by their owner alone.
  const user = basename(autoscaler.engine) === "podman" ? ["--userns=keep-id"] : [];
  return {
    file: autoscaler.engine,
    args: [
      "run",
      "--rm",
      `--name=${containerName(directory)}`,
      "--network=host",
      ...user,
      `--user=${process.getuid?.() ?? 0}`,
      `--volume=${directory}:${directory}:ro,z`,
      "--entrypoint=/cluster-autoscaler",
      autoscaler.image,
      ...args,
    ],
  };
}

/** A container outlives an engine client that was killed. */
export async function removeContainer(autoscaler: Autoscaler | undefined, directory: string): Promise<void> {
  if (autoscaler && "engine" in autoscaler)
    await execa(autoscaler.engine, ["rm", "--force", containerName(directory)], { reject: false });
}
