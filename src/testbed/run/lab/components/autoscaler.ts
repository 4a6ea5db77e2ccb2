import { readFile } from "node:fs/promises";
import { priorityConfigMap } from "../../../../autoscaler/clues.js";
import { crdsNeededBy, missingCrd } from "../../../../autoscaler/crds.js";
import { defaultsOf } from "../../../../autoscaler/defaults.js";
import { readFlags } from "../../../../autoscaler/flags.js";
import { runningFlags } from "../../../../autoscaler/running-flags.js";
import { digestOfFile } from "../../../../base/digest.js";
import { InputError } from "../../../../base/errors.js";
import { fetchMetrics } from "../../../../base/fetch-metrics.js";
import { keys } from "../../../../cloud/config/keys.js";
import { orMissing } from "../../../../kube/api-error.js";
import { path } from "../../../../kube/client.js";
import { applyConfigMap } from "../../../../kube/config-maps.js";
import { startWithinMs } from "../processes.js";
import type { Command } from "../processes.js";
import type { Component, Site } from "../site.js";

/** Where a lab's autoscaler differs from a stock one. Its scaling decisions and timings are left at their defaults. */
export const labTuning = [
  "--leader-elect=false",
  // From 2 its log names what keeps a node.
  "--v=2",
  // This adds the pod that it cannot move. All of level 4 would add a line for every node in every loop.
  "--vmodule=klogx=4",
  "--kube-client-qps=1000",
  "--kube-client-burst=2000",
  `--balancing-ignore-label=${keys.partition}`,
];

const wiringOf = (site: Site): string[] => [
  "--cloud-provider=externalgrpc",
  `--cloud-config=${site.cloudConfig}`,
  `--kubeconfig=${site.kubeconfig}`,
  `--address=${site.autoscalerAddress}`,
];

export function autoscalerCommand(site: Site, extraArgs: string[] = []): Command {
  return {
    file: site.programs.autoscaler?.binary ?? "cluster-autoscaler",
    args: [...wiringOf(site), ...labTuning, ...extraArgs],
  };
}

const commandLineIn = async ({ processes: { pids } }: Site): Promise<string[]> =>
  (await readFile(`/proc/${pids.autoscaler}/cmdline`, "utf8").catch(() => "")).split("\0");

/** Resolves to the digest of the binary that runs. Linux can show the one that a script has handed over to. */
export async function autoscalerDigestIn(site: Site): Promise<string | undefined> {
  const pid = site.processes.pids.autoscaler;
  const { file } = autoscalerCommand(site);
  const isStillScript = (await commandLineIn(site)).indexOf(file) > 0;
  if (pid === undefined || isStillScript) return undefined;
  return digestOfFile(`/proc/${pid}/exe`).catch(() => digestOfFile(file));
}

/** Resolves to the flags that tune the autoscaler. A script that starts it may have added some, which Linux can show. */
export async function autoscalerFlagsIn(site: Site): Promise<string[]> {
  const { args } = autoscalerCommand(site, site.args.autoscaler);
  const wiring = wiringOf(site);
  return runningFlags(await commandLineIn(site), args, site.autoscalerDefaults).filter(
    (word) => !wiring.includes(word),
  );
}

export const autoscaler: Component = async (site, extraArgs) => {
  if (!site.programs.autoscaler) return;
  site.progress("starting the autoscaler");
  for (const need of crdsNeededBy(extraArgs, site.autoscalerDefaults)) {
    const found = await orMissing(
      site.client.text("GET", path`/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${need.crd}`),
    );
    if (found === undefined) throw new InputError(`autoscaler flags: ${missingCrd(need)}`);
  }
  if (site.priorities) {
    const ref = {
      namespace: readFlags(extraArgs).text("namespace"),
      name: priorityConfigMap,
    };
    // Its keys must be numbers, which a YAML writer would quote.
    const lines = Object.entries(site.priorities).map(
      ([priority, patterns]) => `${priority}: ${JSON.stringify(patterns)}`,
    );
    await applyConfigMap(site.client, ref, { priorities: lines.join("\n") });
  }
  const { processes, clock } = site;
  async function readMetrics(): Promise<string> {
    const scrape = (signal: AbortSignal): Promise<string> =>
      fetchMetrics(`http://${site.autoscalerAddress}/metrics`, signal);
    return clock.holding(() => clock.within(2000, scrape));
  }
  await clock.holding(async () => {
    processes.start("autoscaler", { ...autoscalerCommand(site, extraArgs), stopsGracefully: true });
    await processes.waitFor("autoscaler", readMetrics);
  });
  // A script may only now have handed over to the binary, which must follow the clock before any time is skipped.
  await clock.obstacle();
  // Its metrics port opens before it has read its cloud-config, so wait until a loop has begun. That takes one scan.
  const scanMs =
    readFlags(extraArgs, defaultsOf(undefined, site.autoscalerDefaults)).seconds("scan-interval") * 1000;
  const everyMs = Math.max(scanMs / 40, 100);
  await processes.waitFor(
    "autoscaler",
    async () => (await readMetrics()).includes('cluster_autoscaler_last_activity{activity="main"}'),
    {
      timeoutMs: startWithinMs + scanMs,
      everyMs,
      pause: () => clock.pass(everyMs / 1000, site.signal ?? site.stopping),
    },
  );
};
