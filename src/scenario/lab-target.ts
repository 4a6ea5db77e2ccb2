import { cp, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError } from "../errors.js";
import { createProviderClient } from "../grpc/client.js";
import { findAutoscaler, howToSupplyAutoscaler, labTuning } from "../lab/autoscaler.js";
import { versionOf } from "../lab/binaries.js";
import type { Progress } from "../lab/download.js";
import { labNamespace, startLab } from "../lab/lab.js";
import { logFile, Processes } from "../lab/processes.js";
import { checkForLab, exampleInput, writeProviderConfig } from "../lab/provider-config.js";
import { packageVersion } from "../package-files.js";
import { startingInput } from "./provider-input.js";
import type { Scenario } from "./scenario.js";
import { fetchMetrics, waitForConfig } from "./target.js";
import type { Target } from "./target.js";

export interface LabTargetOptions {
  autoscaler?: string;
  autoscalerImage?: string;
  autoscalerArg?: string[];
  kubernetesVersion?: string;
  /** Where the components' logs are kept when the lab is gone. */
  logs: string;
  progress: Progress;
  signal: AbortSignal;
}

export async function openLab(scenario: Scenario, options: LabTargetOptions): Promise<Target> {
  const { progress, kubernetesVersion } = options;
  const autoscaler = scenario.autoscalerFlags && findAutoscaler(options);
  if (scenario.autoscalerFlags && !autoscaler)
    throw new InputError(`${scenario.file} needs a cluster-autoscaler. ${howToSupplyAutoscaler}`);
  const input = startingInput(scenario, scenario.input ?? (await exampleInput()));
  for (const warning of checkForLab(input)) progress(`warning: ${warning}`);

  const directory = await mkdtemp(join(tmpdir(), "kwok-run-"));
  const processes = new Processes(directory, options.signal);
  async function discard(): Promise<void> {
    await cp(join(directory, "logs"), options.logs, { recursive: true }).finally(() =>
      rm(directory, { recursive: true, force: true }),
    );
  }
  const args = { autoscaler: [...(scenario.autoscalerFlags ?? []), ...(options.autoscalerArg ?? [])] };
  const lab = await startLab({
    name: "run",
    directory,
    processes,
    input,
    kubernetesVersion,
    autoscaler,
    args,
    progress,
  }).catch(async (error: unknown) => {
    await discard();
    throw error;
  });
  const { info, client } = lab;
  if (!info.kwok)
    progress("warning: kwok is not installed, so pods are bound but never run; `lab install` adds it");
  const provider = createProviderClient({ address: info.address });
  // The autoscaler has no --version.
  const banner = autoscaler ? await readFile(logFile(directory, "autoscaler"), "utf8") : "";

  return {
    client,
    input,
    provider,
    owner: "default",
    versions: {
      provider: packageVersion(),
      autoscaler: /Cluster Autoscaler (\d\S+)/.exec(banner)?.[1] ?? null,
      kwok: (info.kwok && (await versionOf(info.kwok))) ?? null,
    },
    autoscalerFlags: autoscaler ? [...labTuning, ...args.autoscaler] : [],
    scrape: {
      provider: () => fetchMetrics(`http://${info.httpAddress}/metrics`),
      autoscaler: async () => autoscaler && fetchMetrics(`http://${info.autoscalerAddress}/metrics`),
    },
    async configure(next) {
      await writeProviderConfig(client, labNamespace, next);
      await waitForConfig(client, labNamespace, "default", next);
    },
    restartAutoscaler: () => lab.restartAutoscaler(),
    checkHealth() {
      if (processes.deaths[0]) throw new Error(processes.deaths[0].report);
    },
    async close() {
      provider.close();
      await lab.stop();
      await discard();
    },
  };
}
