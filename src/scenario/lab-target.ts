import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createProviderClient } from "../grpc/client.js";
import { versionOf } from "../install/control-plane.js";
import { gatherPrograms } from "../install/programs.js";
import { labTuning } from "../lab/components/autoscaler.js";
import { launchLab } from "../lab/lab.js";
import { Processes } from "../lab/processes.js";
import { labNamespace } from "../lab/site.js";
import type { Progress } from "../progress.js";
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
  const { progress, signal } = options;
  const input = checkForLab(startingInput(scenario, scenario.input ?? (await exampleInput())), progress);
  const isChosen = options.autoscalerImage ?? (options.autoscaler && options.autoscaler !== "auto");
  const choice = isChosen ? options.autoscaler : (scenario.autoscalerVersion ?? "auto");
  const programs = await gatherPrograms({
    ...options,
    autoscaler: scenario.autoscalerFlags ? choice : false,
    kwok: "install",
  });
  const { autoscaler } = programs;

  const directory = await mkdtemp(join(tmpdir(), "kwok-run-"));
  const processes = new Processes(directory, { signal });
  async function discard(): Promise<void> {
    await cp(join(directory, "logs"), options.logs, { recursive: true }).finally(() =>
      rm(directory, { recursive: true, force: true }),
    );
  }
  const args = { autoscaler: [...(scenario.autoscalerFlags ?? []), ...(options.autoscalerArg ?? [])] };
  const lab = await launchLab({
    name: "run",
    directory,
    processes,
    input,
    programs,
    args,
    progress,
  }).catch(async (error: unknown) => {
    await discard();
    throw error;
  });
  const { info, client } = lab;
  const provider = createProviderClient({ address: info.address });

  return {
    client,
    input,
    provider,
    owner: "default",
    versions: {
      provider: packageVersion(),
      autoscaler: info.autoscalerVersion ?? null,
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
    restartAutoscaler: () => lab.restart("autoscaler"),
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
