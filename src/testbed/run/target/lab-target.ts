import { crdsNeededBy, missingCrd } from "../../../autoscaler/crds.js";
import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { digestOfInput } from "../../../cloud/config/digest.js";
import type { Input } from "../../../cloud/config/documents.js";
import { createProviderClient } from "../../../cloud/grpc/client.js";
import { locateProvider } from "../../../cloud/provider/installation.js";
import { waitForDigest } from "../../../cloud/state/requests.js";
import { readStatus, stateRef } from "../../../cloud/state/store.js";
import { startingInput } from "../../input/scenario/provider-input.js";
import type { Scenario } from "../../input/scenario/scenario.js";
import { allSteps } from "../../input/scenario/step.js";
import { clockFor } from "../clock/choose.js";
import { gatherPrograms } from "../install/programs.js";
import type { ProgramChoices, Programs } from "../install/programs.js";
import { checkForLab, exampleInput, writeProviderConfig } from "../lab/provider-config.js";
import { labNamespace } from "../lab/site.js";
import { launchThrowaway } from "../lab/throwaway.js";
import { discoverSetting } from "../observe/setting.js";
import type { Target } from "./target.js";

export interface LabTargetOptions extends Omit<ProgramChoices, "autoscaler"> {
  autoscaler?: string;
  autoscalerArgs?: string[];
  /** Has the autoscaler serve profiles. */
  profile?: boolean;
  /** Where the components' logs are kept when the lab is gone. */
  logs?: string;
  progress: Progress;
  signal?: AbortSignal;
}

/** A flag wins over the scenario's version. */
export function programsFor(scenario: Scenario, options: LabTargetOptions): Promise<Programs> {
  const choice =
    options.autoscaler ?? (options.autoscalerImage ? undefined : (scenario.autoscalerVersion ?? "auto"));
  return gatherPrograms({
    ...options,
    autoscaler: scenario.autoscalerFlags ? choice : false,
    kwok: "install",
  });
}

export async function labInput(scenario: Scenario, progress: Progress): Promise<Input> {
  const given = allSteps(scenario.steps.filter(({ isSetup }) => isSetup)).flatMap(
    ({ workloads = [] }) => workloads,
  );
  const lacking = crdsNeededBy(scenario.autoscalerFlags ?? []).find(
    ({ crd }) => !given.some(({ name }) => name === crd),
  );
  if (lacking) throw new InputError(`${scenario.file}: autoscaler.flags: ${missingCrd(lacking)}`);
  return checkForLab(startingInput(scenario, scenario.input ?? (await exampleInput()), progress), progress);
}

export async function openLab(scenario: Scenario, options: LabTargetOptions): Promise<Target> {
  const input = await labInput(scenario, options.progress);
  const programs = await programsFor(scenario, options);
  const args = {
    autoscaler: [
      ...(scenario.autoscalerFlags ?? []),
      ...(options.autoscalerArgs ?? []),
      ...(options.profile ? ["--profiling"] : []),
    ],
  };
  const { priorities, scheduler } = scenario;
  const hasSetup = programs.autoscaler !== undefined && scenario.steps.some(({ isSetup }) => isSetup);
  const clock = await clockFor(scenario, options.progress);
  const lab = await launchThrowaway({
    ...options,
    input,
    programs,
    args,
    clock,
    priorities,
    scheduler,
    hasSetup,
    isForRun: true,
  }).catch((error: unknown) => {
    clock.close();
    throw error;
  });
  const { info, client } = lab;
  const provider = createProviderClient({ address: info.address });
  async function close(): Promise<void> {
    provider.close();
    await lab.stop().finally(() => clock.close());
  }

  try {
    const obstacle = await clock.obstacle();
    if (obstacle && scenario.startAt !== undefined)
      throw new Error(`${scenario.file}: startAt: ${obstacle}. Pass --speed 1 to run on the machine's date.`);
    const installation = { providers: [], autoscalers: [], kwoks: [], operators: [] };
    const location = locateProvider(installation, {}, labNamespace);
    const state = stateRef(location.namespace, location.owner);
    const setting = await discoverSetting(
      client,
      { installation, location, status: await readStatus(client, state) },
      {
        kubeconfig: info.kubeconfig,
        providerMetrics: `http://${info.httpAddress}/metrics`,
      },
    );
    /** A program that starts later must follow the clock as the others do. */
    async function joined<Value>(starting: Promise<Value>): Promise<Value> {
      const value = await starting;
      const late = await clock.obstacle();
      if (late !== obstacle) throw new Error(late);
      return value;
    }
    return {
      client,
      provider,
      setting,
      clock,
      isFollowable: true,
      runId: "lab",
      input,
      configure: (next) =>
        clock.holding(async () => {
          await writeProviderConfig(client, labNamespace, next);
          await waitForDigest(client, state, digestOfInput(next));
        }),
      startAutoscaler: hasSetup ? () => joined(lab.startAutoscaler()) : undefined,
      restartAutoscaler: () => joined(lab.restart("autoscaler")),
      restartProvider: () => joined(lab.restart("provider")),
      withoutScheduler: (work) => joined(lab.without("scheduler", work)),
      withoutAutoscaler: programs.autoscaler && ((work) => joined(lab.without("autoscaler", work))),
      async serve(apis) {
        await lab.serve(apis);
        options.progress(
          `serving metrics; see them with: kubectl --kubeconfig ${info.kubeconfig} top pods -A`,
        );
      },
      autoscalerAddress: programs.autoscaler && info.autoscalerAddress,
      checkHealth: () => lab.checkHealth(),
      stoppedPrograms: () => lab.stoppedPrograms(),
      starvedSeconds: lab.starvedSeconds,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
