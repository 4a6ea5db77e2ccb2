import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { stringify } from "yaml";
import { checkAutoscalerFlags } from "../../../autoscaler/help.js";
import type { Progress } from "../../../base/progress.js";
import type { Fields } from "../../../base/yaml.js";
import type { Config } from "../../../cloud/config/config.js";
import type { Input } from "../../../cloud/config/documents.js";
import { defaultConfigMap } from "../../../cloud/config/keys.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import { createConfigSource } from "../../../cloud/provider/config-source.js";
import { createKubeClient } from "../../../kube/direct-client.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { Clock } from "../clock/clock.js";
import type { Programs } from "../install/programs.js";
import type { ExtraArgs } from "./component-names.js";
import { writeKubeconfig, writeSecrets } from "./credentials.js";
import type { SecretFiles } from "./credentials.js";
import { freePort } from "./ports.js";
import type { Processes } from "./processes.js";
import { writeProviderConfig } from "./provider-config.js";

export const labNamespace = "default";

export interface SiteOptions {
  name: string;
  directory: string;
  processes: Processes;
  programs: Programs;
  /** Left out, the ConfigMaps that a stopped lab already has are used. */
  input?: Input;
  args: ExtraArgs;
  hasPools?: boolean;
  /** Only a scenario uses the lab, so whatever no figure depends on is left out. */
  isForRun?: boolean;
  /** The autoscaler waits for `startAutoscaler`. */
  hasSetup?: boolean;
  /** Default: real time. */
  clock?: Clock;
  priorities?: Record<string, string[]>;
  /** A KubeSchedulerConfiguration. */
  scheduler?: Fields;
  /** Gives up the start. */
  signal?: AbortSignal;
  progress: Progress;
}

/** What a lab's components share. All of it is settled before the first one starts. */
export interface Site extends SiteOptions {
  clock: Clock;
  secrets: SecretFiles;
  kubeconfig: string;
  cloudConfig: string;
  client: DirectClient;
  etcdUrl: string;
  apiServerPort: number;
  address: string;
  httpAddress: string;
  autoscalerAddress: string;
  /** Tells a component that runs in this process to stop. */
  stopping: AbortSignal;
  close: () => void;
  /** Puts the provider's configuration into the cluster on the first call. */
  config(): Promise<Config>;
  /** Each flag that the autoscaler has, with its default. */
  autoscalerDefaults: Record<string, string>;
}

/** Starts one part of a lab, if the lab has it, and resolves once the next may start. `extraArgs` are the user's. */
export type Component = (site: Site, extraArgs: string[]) => Promise<void> | void;

/** The user's `--secure-port`, or else a free port. A container has to publish the port before its lab starts. */
async function apiServerPortFor(args: string[] = []): Promise<number> {
  const { values } = parseArgs({ args, options: { "secure-port": { type: "string" } }, strict: false });
  return Number(values["secure-port"]) || freePort();
}

export async function prepareSite(options: SiteOptions): Promise<Site> {
  const { directory, input, clock = new Clock() } = options;
  const { autoscaler } = options.programs;
  const autoscalerDefaults = autoscaler
    ? await checkAutoscalerFlags(autoscaler.binary, options.args.autoscaler ?? [])
    : {};
  const loopback = async (): Promise<string> => `127.0.0.1:${await freePort()}`;
  const kubeconfig = join(directory, "kubeconfig");
  const cloudConfig = join(directory, "cloud-config.yaml");
  const socket = join(directory, "provider.sock");
  const secrets = await writeSecrets(directory);
  const apiServerPort = await apiServerPortFor(options.args.apiserver);
  await writeKubeconfig(kubeconfig, options.name, `https://127.0.0.1:${apiServerPort}`, secrets);
  // A socket is the faster transport, but its path has a length limit.
  const address = socket.length < 100 && /^[\w./-]+$/.test(socket) ? `unix://${socket}` : await loopback();
  await writeFile(cloudConfig, stringify({ address }));
  const client = clock.clientFor(createKubeClient({ kubeconfig }));

  async function configure(): Promise<Config> {
    if (input) await writeProviderConfig(client, labNamespace, input);
    const source = {
      files: [],
      namespace: labNamespace,
      configMap: defaultConfigMap,
      maxNodes: defaultMaxNodes,
    };
    return (await createConfigSource(client, source).load()).config;
  }
  const closing = new AbortController();
  let config: Promise<Config> | undefined;
  return {
    ...options,
    clock,
    secrets,
    autoscalerDefaults,
    kubeconfig,
    cloudConfig,
    client,
    apiServerPort,
    address,
    etcdUrl: `https://${await loopback()}`,
    httpAddress: await loopback(),
    autoscalerAddress: await loopback(),
    stopping: closing.signal,
    close() {
      closing.abort();
      client.close();
    },
    config: () => (config ??= configure()),
  };
}
