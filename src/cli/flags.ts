import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { versionPattern } from "../base/versions.js";
import { defaultConfigMap, dnsLabelPattern, labelValuePattern } from "../cloud/config/keys.js";
import { defaultMaxNodes } from "../cloud/config/limits.js";

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

export interface OutputFlags {
  output: "text" | "json";
}

export function parseCount(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 31) return Number(text);
  throw new InvalidArgumentError("Write a whole number, 0 or more.");
}

export function parseLabName(text: string): string {
  if (dnsLabelPattern.test(text)) return text;
  throw new InvalidArgumentError("Use up to 40 lower-case letters, digits and inner hyphens.");
}

// The name becomes a label value and the end of a ConfigMap's name.
function parseOwner(text: string): string {
  if (labelValuePattern.test(text) && /^[a-z0-9]+(-+[a-z0-9]+|\.[a-z0-9]+)*$/.test(text)) return text;
  throw new InvalidArgumentError("Use up to 63 lower-case letters, digits, and inner hyphens and dots.");
}

function parseKubernetesVersion(text: string): string {
  if (versionPattern.test(text)) return text.replace("v", "");
  throw new InvalidArgumentError("Write a version such as 1.33 or 1.34.3.");
}

export function parsePositive(text: string): number {
  if (parseCount(text) > 0) return Number(text);
  throw new InvalidArgumentError("Write 1 or more.");
}

function parseSpeed(text: string): number | "auto" {
  if (text === "auto") return text;
  if (Number(text) >= 1 && Number(text) <= 1000) return Number(text);
  throw new InvalidArgumentError("Write auto, or a number from 1 to 1000, such as 10.");
}

export function parseShard(text: string): { index: number; count: number } {
  const [index = NaN, count = NaN] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (count > 0 && index <= count) return { index, count };
  throw new InvalidArgumentError("Write I/N, such as 2/3, with I from 1 to N or from 0 to N-1.");
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

// As in the built-in provider, a blank variable counts as unset.
const fromEnvironment = (name: string): string | undefined => process.env[name]?.trim() || undefined;

export function withCluster(command: Command): Command {
  return command
    .option(
      "--kubeconfig <file>",
      "the cluster (default: KUBECONFIG, ~/.kube/config, or the pod's service account)",
    )
    .option("--context <name>", "the kubeconfig context")
    .option(
      "-n, --namespace <name>",
      "the namespace (default: POD_NAMESPACE, or the context's)",
      fromEnvironment("POD_NAMESPACE"),
    );
}

export interface InstalledProviderFlags extends ClusterFlags {
  name?: string;
  configMap?: string;
}

/** What is left out is read from the provider's Deployment. */
export function withInstalledProvider(command: Command): Command {
  return withCluster(command)
    .addOption(ownerOption().default(undefined))
    .addOption(configMapOption().default(fromEnvironment("KWOK_PROVIDER_CONFIGMAP")));
}

export function withClient(command: Command): Command {
  return command
    .option("--address <address>", "the provider, as host:port or unix:///path", "127.0.0.1:8086")
    .option("--tls-ca <file>", "the CA that signed the provider's certificate")
    .option("--tls-cert <file>", "the client certificate")
    .option("--tls-key <file>", "its key")
    .option("--tls-server-name <name>", "the name in the provider's certificate, if not the address's host");
}

export function withPrograms(command: Command): Command {
  return command
    .option(
      "--autoscaler <choice>",
      "a binary, a version such as 1.35, or auto: CLUSTER_AUTOSCALER, PATH, or the release for the lab's Kubernetes",
    )
    .option("--autoscaler-image <image>", "an image to take /cluster-autoscaler from")
    .addOption(kubernetesVersionOption());
}

export const kubernetesVersionOption = (): Option =>
  new Option("--kubernetes-version <version>", "the control plane's version, such as 1.33").argParser(
    parseKubernetesVersion,
  );

export function withOverrides(command: Command): Command {
  return command
    .option(
      "--set <path=value>",
      "override the file, as in autoscaler.flags.expander=price; repeatable",
      collect,
    )
    .option(
      "--speed <auto|N>",
      "override the file's speed: auto skips idle time, N holds that to N times real time, and 1 is real time",
      parseSpeed,
    )
    .option("--every-loop", "run the autoscaler's loops that can decide nothing too, to measure them")
    .option(
      "--profile",
      "save the autoscaler's CPU and heap profiles of the measured time, for go tool pprof",
    );
}

export function withHistory(command: Command): Command {
  return command
    .option("--from <time>", "where the history begins: a date, a Unix time, or now-7d")
    .option("--to <time>", "where it ends (default: now)")
    .option("--step <duration>", "the time between samples (default: 1m)")
    .option(
      "--scrape-interval <duration>",
      "how often kubelets are scraped (default: import asks; queries takes 1m)",
    )
    .option("--selector <matchers>", `labels that every series must have, as in 'cluster="prod"'`)
    .option(
      "--query <name=promql>",
      "replace replicas, cpu, memory, nodes, targets or total; repeatable",
      collect,
    )
    .option("--group-by <label>", "the node label that names a pool (default: that of a known cloud)");
}

export function withComponentArgs(command: Command, components: readonly string[]): Command {
  for (const component of components)
    command.option(`--${component}-arg <flag>`, `an extra flag for ${component}; repeatable`, collect);
  return command;
}

export const outputOption = (): Option =>
  new Option("-o, --output <format>", "output format").choices(["text", "json"]).default("text");

export const fileOption = (description: string): Option => new Option("-f, --file <file...>", description);

export const ownerOption = (): Option =>
  new Option("--name <name>", "the provider's name, which marks its nodes")
    .argParser(parseOwner)
    .default("default");

export const configMapOption = (): Option =>
  new Option("--config-map <name>", "the config ConfigMap (KWOK_PROVIDER_CONFIGMAP)").default(
    fromEnvironment("KWOK_PROVIDER_CONFIGMAP") ?? defaultConfigMap,
  );

export const maxNodesOption = (): Option =>
  new Option("--max-nodes <count>", "the most instances in all groups together")
    .argParser(parseCount)
    .default(defaultMaxNodes);

export const strictOption = (): Option =>
  new Option("--strict", "exit with 4 if the verdict is inconclusive").default(true);

export const noStrictOption = (): Option =>
  new Option("--no-strict", "exit with 0 if it is inconclusive but inside its limits");
