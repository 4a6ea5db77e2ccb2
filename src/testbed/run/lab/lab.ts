import { appendFile, readFile } from "node:fs/promises";
import { defaultsOf } from "../../../autoscaler/defaults.js";
import { readFlags } from "../../../autoscaler/flags.js";
import { misfitsWithAutoscaler } from "../../../autoscaler/misfits.js";
import { noteOnRelease } from "../../../autoscaler/releases.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { versionOf } from "../install/control-plane.js";
import { componentNames } from "./component-names.js";
import type { ComponentName } from "./component-names.js";
import { apiserver } from "./components/apiserver.js";
import {
  autoscaler,
  autoscalerCommand,
  autoscalerDigestIn,
  autoscalerFlagsIn,
} from "./components/autoscaler.js";
import { controllerManager } from "./components/controller-manager.js";
import { etcd } from "./components/etcd.js";
import { kwok } from "./components/kwok.js";
import { pools } from "./components/pools.js";
import { provider } from "./components/provider.js";
import { scheduler } from "./components/scheduler.js";
import { volumes } from "./components/volumes.js";
import { serveExtensionApis } from "./extension-apis.js";
import type { ExtensionApis } from "./extension-apis.js";
import { writeLabMarker } from "./marker.js";
import { logFile } from "./processes.js";
import type { Command } from "./processes.js";
import { prepareSite } from "./site.js";
import type { Component, Site, SiteOptions } from "./site.js";

const components: Record<ComponentName, Component> = {
  etcd,
  apiserver,
  scheduler,
  "controller-manager": controllerManager,
  kwok,
  volumes,
  provider,
  pools,
  autoscaler,
};

/** How to reach a running lab. */
export interface LabInfo {
  kubeconfig: string;
  cloudConfig: string;
  address: string;
  httpAddress: string;
  autoscalerAddress: string;
  autoscalerCommand: Command;
  hasAutoscaler: boolean;
  autoscalerVersion?: string;
  kwok: string | undefined;
  firstGroup: string;
}

export interface StartedAutoscaler {
  version: string | undefined;
  digest: string | undefined;
  flags: string[];
}

export interface RunningLab {
  info: LabInfo;
  client: DirectClient;
  /** Starts a component again, after stopping it if it runs. */
  restart(name: ComponentName): Promise<void>;
  /** Does `work` while a component is stopped. */
  without(name: ComponentName, work: () => Promise<void>): Promise<void>;
  /** Starts the autoscaler of a lab with `hasSetup`. */
  startAutoscaler(): Promise<StartedAutoscaler>;
  serve(apis: ExtensionApis): Promise<void>;
  stop(): Promise<void>;
}

export async function startComponent(site: Site, name: ComponentName): Promise<void> {
  const start = async (): Promise<void> => components[name](site, site.args[name] ?? []);
  // The autoscaler's start is mostly a wait for its first scan, so it holds the clock itself where it must.
  await (name === "autoscaler" ? start() : site.clock.holding(start));
}

/** Writes into the cluster what runs in it. */
async function markLab(site: Site): Promise<StartedAutoscaler> {
  const { programs } = site;
  // The autoscaler has no --version.
  const log = programs.autoscaler ? await readFile(logFile(site.directory, "autoscaler"), "utf8") : "";
  const autoscalerVersion =
    [...log.matchAll(/Cluster Autoscaler v?(\d+\.\d+[\w.+-]*)/g)].at(-1)?.[1] ?? programs.autoscaler?.version;
  const flags = await autoscalerFlagsIn(site);
  const digest = await autoscalerDigestIn(site);
  const config = await site.config();
  await writeLabMarker(site.client, {
    kwokPartitions: programs.kwok ? config.settings.partitions : [],
    kwokVersion: programs.kwok && ((await versionOf(programs.kwok)) ?? "unknown"),
    autoscalerVersion,
    autoscalerDigest: digest,
    autoscalerFlags: programs.autoscaler && flags,
    autoscalerDefaults: programs.autoscaler && site.autoscalerDefaults,
    autoscalerMetrics: programs.autoscaler && `http://${site.autoscalerAddress}/metrics`,
  });
  const misfits = misfitsWithAutoscaler(config, {
    version: autoscalerVersion,
    flags: readFlags(flags, defaultsOf(autoscalerVersion, site.autoscalerDefaults)),
  });
  const note = programs.autoscaler && noteOnRelease(autoscalerVersion, true);
  if (log || !programs.autoscaler)
    for (const text of [...(note ? [note] : []), ...misfits]) site.progress(`warning: ${text}`);
  return { version: autoscalerVersion, digest, flags };
}

/** Starts a control plane, the provider, and whichever of kwok and an autoscaler are among the programs. */
export async function launchLab(options: SiteOptions): Promise<RunningLab> {
  const { processes, programs } = options;
  let close: Site["close"] | undefined;
  async function stop(): Promise<void> {
    close?.();
    await processes.stopAll();
  }

  try {
    const site = await prepareSite(options);
    close = site.close;
    processes.onStart = (component, child) => site.clock.join(component, child);
    options.progress("starting the control plane");
    for (const name of componentNames) {
      // A run follows the log from its own start.
      if (name === "autoscaler" && options.hasSetup) await appendFile(logFile(site.directory, name), "");
      else await startComponent(site, name);
    }
    if (processes.deaths[0]) throw new Error(processes.deaths[0].report);

    const { version: autoscalerVersion } = await markLab(site);
    const { groups } = await site.config();
    const { client, kubeconfig, cloudConfig, address, httpAddress, autoscalerAddress } = site;
    async function without(name: ComponentName, work: () => Promise<void>): Promise<void> {
      await site.clock.holding(() => processes.stop(name));
      await work();
      await startComponent(site, name);
    }
    return {
      info: {
        kubeconfig,
        cloudConfig,
        address,
        httpAddress,
        autoscalerAddress,
        autoscalerCommand: autoscalerCommand(site, site.args.autoscaler),
        hasAutoscaler: Boolean(programs.autoscaler),
        autoscalerVersion,
        kwok: programs.kwok,
        firstGroup: groups[0]?.id ?? "",
      },
      client,
      restart: (name) => without(name, async () => {}),
      without,
      startAutoscaler: () =>
        startComponent(site, "autoscaler").then(() => site.clock.holding(() => markLab(site))),
      serve: (apis) => serveExtensionApis(site, apis),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
