import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { VersionInfo } from "@kubernetes/client-node";
import { readFlags } from "../../../autoscaler/flags.js";
import { fetchMetrics } from "../../../base/fetch-metrics.js";
import { flagOf } from "../../../cloud/provider/installation.js";
import type { Installation, Program, ProviderLocation } from "../../../cloud/provider/installation.js";
import type { ProviderStatus } from "../../../cloud/state/store.js";
import { path, selectorOf } from "../../../kube/client.js";
import type { KubeClient } from "../../../kube/client.js";
import { listAll } from "../../../kube/list.js";
import type { Pod } from "../../../kube/pod.js";
import { readLabMarker } from "../lab/marker.js";
import { logFile } from "../lab/processes.js";
import { isMetricsOf } from "./metrics.js";
import type { MetricsSource, Scrape } from "./metrics.js";
import type { Endpoints } from "./observer.js";

/** What runs in a cluster, as far as it can be told. */
export interface Setting extends Endpoints {
  versions: Record<string, string | null>;
  hasAutoscaler: boolean;
  /** Of the autoscaler's binary, which only a lab has. */
  autoscalerDigest?: string;
  /** Empty if they are not known. */
  autoscalerFlags: string[];
  /** The defaults that the autoscaler's binary states. Only a lab has the binary to ask. */
  autoscalerDefaults: Record<string, string> | undefined;
}

export interface SettingHints {
  kubeconfig?: string;
  providerMetrics?: string;
  autoscalerMetrics?: string;
}

export const podsPath = ({ namespace }: Program): string => path`/api/v1/namespaces/${namespace}/pods`;

export function podsOf(client: KubeClient, program: Program): Promise<Pod[]> {
  const labelSelector = selectorOf(program.podLabels);
  if (!labelSelector)
    throw new Error(
      `Deployment ${program.namespace}/${program.name} has no matchLabels to find its pods by.`,
    );
  return listAll<Pod>(client, podsPath(program), { labelSelector });
}

function scraper(
  client: KubeClient,
  url: string | undefined,
  program: Program | undefined,
  source: MetricsSource,
): Scrape | undefined {
  const flag = source === "provider" ? "--http-listen" : "--address";
  if (url || !program) return url ? (signal) => fetchMetrics(url, signal) : undefined;
  return async () => {
    const pods = (await podsOf(client, program)).filter(
      ({ metadata, status }) => status?.phase === "Running" && !metadata.deletionTimestamp,
    );
    if (pods.length === 0)
      throw new Error(`Deployment ${program.namespace}/${program.name} has no running pod`);
    const port = Number(flagOf(program, flag)?.split(":").at(-1) ?? 8085);
    let text = "";
    // Of several replicas, only the holder of the Lease has the program's own series.
    for (const { metadata } of pods) {
      text = await client.text("GET", `${podsPath(program)}/${metadata.name}:${port}/proxy/metrics`, {
        accept: "text/plain",
        timeoutMs: 5000,
      });
      if (isMetricsOf(source, text)) break;
    }
    return text;
  };
}

export const ourAutoscaler = ({ autoscalers }: Installation): Program | undefined =>
  autoscalers.find((program) => flagOf(program, "--cloud-provider") === "externalgrpc");

// The provider records a Refresh every 30 s, and a loop over many nodes can take a while.
export const wasCalledLately = (status: ProviderStatus | undefined): boolean =>
  Date.now() - Date.parse(status?.lastRefreshAt ?? "") < 3 * 60_000;

/** Reads it from the cluster's Deployments, or from what a lab says of itself. */
export async function discoverSetting(
  client: KubeClient,
  found: { installation: Installation; location: ProviderLocation; status: ProviderStatus | undefined },
  hints: SettingHints,
): Promise<Setting> {
  const { installation, location, status } = found;
  const autoscaler = ourAutoscaler(installation);
  const lab = await readLabMarker(client);
  const { gitVersion } = await client.json<VersionInfo>("GET", "/version");
  const tagOf = (program: Program | undefined): string | undefined =>
    /:v?([^:/@]+)(@.*)?$/.exec(program?.image ?? "")?.[1];
  const args =
    autoscaler?.args.filter((arg) => !arg.endsWith("cluster-autoscaler")) ?? lab?.autoscalerFlags ?? [];
  const log = lab && hints.kubeconfig ? logFile(dirname(hints.kubeconfig), "autoscaler") : undefined;
  // A lab's addresses are on the loopback of the machine that has its logs.
  const local = log && existsSync(log) ? lab : undefined;
  const scrapers = {
    provider: scraper(client, hints.providerMetrics, location.program, "provider"),
    autoscaler: scraper(
      client,
      hints.autoscalerMetrics ?? local?.autoscalerMetrics,
      autoscaler,
      "autoscaler",
    ),
  };
  return {
    owner: location.owner,
    namespace: location.namespace,
    versions: {
      provider: status?.release ?? null,
      autoscaler: tagOf(autoscaler) ?? lab?.autoscalerVersion ?? null,
      kwok: tagOf(installation.kwoks[0]) ?? lab?.kwokVersion ?? null,
      kubernetes: gitVersion.replace(/^v/, ""),
    },
    hasAutoscaler: wasCalledLately(status) || lab?.autoscalerFlags !== undefined,
    autoscalerDigest: autoscaler ? undefined : lab?.autoscalerDigest,
    autoscalerFlags: args,
    autoscalerDefaults: autoscaler ? undefined : lab?.autoscalerDefaults,
    statusRef: {
      namespace: readFlags(args).text("namespace"),
      name: readFlags(args).text("status-config-map-name"),
    },
    logFile: log && lab?.autoscalerFlags && existsSync(log) ? log : undefined,
    logs: log && existsSync(dirname(log)) ? dirname(log) : undefined,
    scrape: Object.fromEntries(Object.entries(scrapers).filter(([, scrape]) => scrape)),
  };
}
