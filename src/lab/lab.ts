import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Input } from "../config/documents.js";
import { defaultConfigMap } from "../config/keys.js";
import { defaultMaxNodes } from "../config/limits.js";
import { applyConfigMap } from "../kube/config-maps.js";
import type { DirectClient } from "../kube/direct-client.js";
import { packageFile } from "../package-files.js";
import { createConfigSource } from "../provider/config-source.js";
import { autoscalerArgs, autoscalerCommand, removeContainer } from "./autoscaler.js";
import type { Autoscaler } from "./autoscaler.js";
import { findControlPlane, findKwok } from "./binaries.js";
import { startControlPlane } from "./control-plane.js";
import type { ExtraArgs } from "./control-plane.js";
import type { Progress } from "./download.js";
import { startKwok } from "./kwok.js";
import { labMarker } from "./marker.js";
import { freePort } from "./ports.js";
import type { Command, Processes } from "./processes.js";
import { writeProviderConfig } from "./provider-config.js";

export interface LabOptions {
  name: string;
  directory: string;
  processes: Processes;
  /** Left out, the ConfigMaps that a stopped lab already has are used. */
  input?: Input;
  kubernetesVersion?: string;
  autoscaler?: Autoscaler;
  args: ExtraArgs;
  progress: Progress;
}

/** How to reach a running lab. */
export interface LabInfo {
  kubeconfig: string;
  cloudConfig: string;
  address: string;
  httpAddress: string;
  autoscalerAddress: string;
  autoscalerCommand: Command;
  hasAutoscaler: boolean;
  kwok: string | undefined;
  firstGroup: string;
}

export interface Lab {
  info: LabInfo;
  client: DirectClient;
  /** Starts the provider again, after it was stopped. */
  startProvider(): Promise<void>;
  restartAutoscaler(): Promise<void>;
  stop(): Promise<void>;
}

export const labNamespace = "default";

const answers = async (url: string): Promise<boolean> =>
  (await fetch(url, { signal: AbortSignal.timeout(2000) })).ok;

/** Starts a control plane, kwok if it is installed, the provider, and the autoscaler if one is given. */
export async function startLab(options: LabOptions): Promise<Lab> {
  const { directory, processes, autoscaler, args, progress } = options;
  let client: DirectClient | undefined;
  async function stop(): Promise<void> {
    client?.close();
    await processes.stopAll();
    await removeContainer(autoscaler, directory);
  }

  try {
    const binaries = await findControlPlane(progress, options.kubernetesVersion);
    const kwok = findKwok();
    progress("starting the control plane");
    const plane = await startControlPlane({ ...options, binaries, hasKwok: kwok !== undefined });
    const { kubeconfig } = plane;
    client = plane.client;
    if (options.input) await writeProviderConfig(client, labNamespace, options.input);
    const source = {
      files: [],
      namespace: labNamespace,
      configMap: defaultConfigMap,
      maxNodes: defaultMaxNodes,
    };
    const { config } = await createConfigSource(client, source).load();
    const { partitions } = config.settings;
    if (kwok)
      await startKwok(plane, processes, { binary: kwok, directory, partitions, args: args.kwok ?? [] });
    await applyConfigMap(client, labMarker, { kwokPartitions: JSON.stringify(kwok ? partitions : []) });

    // A socket is the faster transport, but its path has a length limit and it does not reach into a container's VM.
    const socket = join(directory, "provider.sock");
    const canUseSocket =
      Buffer.byteLength(socket) < 100 && /^[\w./-]+$/.test(socket) && !(autoscaler && "image" in autoscaler);
    const address = canUseSocket ? `unix://${socket}` : `127.0.0.1:${await freePort()}`;
    const [httpAddress, autoscalerAddress] = [
      `127.0.0.1:${await freePort()}`,
      `127.0.0.1:${await freePort()}`,
    ];
    progress("starting the provider");
    const providerCommand = {
      file: process.execPath,
      args: [
        packageFile("dist/cli/main.js"),
        "serve",
        `--kubeconfig=${kubeconfig}`,
        `--namespace=${labNamespace}`,
        `--config-map=${defaultConfigMap}`,
        `--listen=${address}`,
        `--http-listen=${httpAddress}`,
        "--on-cleanup=keep",
        ...(kwok ? [] : ["--register-ready"]),
        ...(args.provider ?? []),
      ],
    };
    const startProvider = (): Promise<void> => {
      processes.start("provider", providerCommand);
      return processes.waitFor("provider", () => answers(`http://${httpAddress}/readyz`));
    };
    await startProvider();

    const cloudConfig = join(directory, "cloud-config.yaml");
    await writeFile(cloudConfig, stringify({ address }));
    const flags = [
      ...autoscalerArgs({ kubeconfig, cloudConfig, metricsAddress: autoscalerAddress }),
      ...(args.autoscaler ?? []),
    ];
    const command = autoscalerCommand(autoscaler ?? { binary: "cluster-autoscaler" }, directory, flags);
    const startAutoscaler = async (): Promise<void> => {
      await removeContainer(autoscaler, directory);
      processes.start("autoscaler", command);
      // Its metrics port opens before it has read its cloud-config, so wait until a loop has begun.
      await processes.waitFor("autoscaler", async () => {
        const response = await fetch(`http://${autoscalerAddress}/metrics`, {
          signal: AbortSignal.timeout(2000),
        });
        return (await response.text()).includes('cluster_autoscaler_last_activity{activity="main"}');
      });
    };
    if (autoscaler) {
      progress("starting the autoscaler");
      await startAutoscaler();
    }
    if (processes.deaths[0]) throw new Error(processes.deaths[0].report);

    const firstGroup = config.groups[0]?.id ?? "";
    return {
      info: {
        kubeconfig,
        cloudConfig,
        address,
        httpAddress,
        autoscalerAddress,
        autoscalerCommand: command,
        hasAutoscaler: Boolean(autoscaler),
        kwok,
        firstGroup,
      },
      client,
      startProvider,
      async restartAutoscaler() {
        await processes.stop("autoscaler");
        await startAutoscaler();
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
