import { join } from "node:path";
import { InputError, messageOf } from "../base/errors.js";
import type { Progress } from "../base/progress.js";
import { withProvider } from "../cloud/grpc/connect.js";
import type { ClientFlags } from "../cloud/grpc/connect.js";
import { withCluster } from "../kube/connect.js";
import { loadScenario } from "../testbed/input/scenario/scenario.js";
import type { LoadOptions, Scenario } from "../testbed/input/scenario/scenario.js";
import { pathOf } from "../testbed/judge/figures/scope.js";
import type { Result } from "../testbed/judge/result/result-schema.js";
import { createLogWriter, logName } from "../testbed/record/log-file.js";
import { openRunOut, removeResultFiles, writeResultFiles } from "../testbed/report/files.js";
import { checkProfiling, createProfiler } from "../testbed/run/profiler.js";
import { performScenario } from "../testbed/run/run.js";
import type { StepListeners } from "../testbed/run/run.js";
import { openCluster } from "../testbed/run/target/cluster-target.js";
import type { ClusterTargetOptions } from "../testbed/run/target/cluster-target.js";
import { openLab } from "../testbed/run/target/lab-target.js";
import type { LabTargetOptions } from "../testbed/run/target/lab-target.js";
import type { Target } from "../testbed/run/target/target.js";
import type { WorkMeter } from "../testbed/sweep/work-meter.js";
import { guarded, silent } from "./guard.js";

/** The flags of `run`. With `kubeconfig` the scenario runs in that cluster, and otherwise in a throwaway lab. */
export interface RunOptions
  extends
    StepListeners,
    LoadOptions,
    Partial<ClientFlags>,
    Omit<LabTargetOptions, "logs" | "progress">,
    Omit<ClusterTargetOptions, "client" | "provider" | "progress"> {
  context?: string;
  /** Where to write the event log, the result files and a lab's logs. Left out, nothing is written. */
  out?: string;
  /** Unless this is false, a relative threshold is refused, and an inconclusive one is the run's outcome. */
  strict?: boolean;
  progress?: Progress;
  /** Told before the files are written and the cluster is cleaned up, so that a failure of either does not lose the figures. */
  onResult?(result: Result): void;
}

type OwnOptions = RunOptions & { variant?: string; meter?: WorkMeter };

async function runOn(target: Target, scenario: Scenario, options: OwnOptions): Promise<Result> {
  const { out, progress = silent } = options;
  let logProblem: unknown;
  try {
    if (out !== undefined) await removeResultFiles(out);
    const log =
      out === undefined
        ? undefined
        : createLogWriter(join(out, logName), (error) => {
            logProblem = error;
            progress(
              `warning: ${logName} ends here (${messageOf(error)}); the run goes on, and keeps its figures in memory`,
            );
          });
    const result = await performScenario(scenario, target, {
      ...options,
      profiler:
        options.profile && out !== undefined && target.autoscalerAddress
          ? createProfiler(target.autoscalerAddress, out, progress)
          : undefined,
      onEvent(event) {
        log?.append(event);
        options.meter?.see(event, target.clock.realSeconds());
        options.onEvent?.(event);
      },
    }).finally(() => log?.close());
    options.onResult?.(result);
    if (out !== undefined) await writeResultFiles(out, result);
    if (logProblem)
      throw new Error(
        `${join(out ?? "", logName)} is incomplete: ${messageOf(logProblem)}. The other files are whole.`,
      );
    return result;
  } finally {
    await target.close();
  }
}

export async function runLoaded(scenario: Scenario, options: OwnOptions): Promise<Result> {
  const { out, kubeconfig, address = "127.0.0.1:8086", progress = silent } = options;
  if (
    kubeconfig !== undefined &&
    (options.autoscaler ??
      options.autoscalerImage ??
      options.autoscalerArgs ??
      options.values ??
      options.kubernetesVersion)
  )
    throw new InputError(
      "--autoscaler, --autoscaler-image, --autoscaler-arg, --values and --kubernetes-version set up a lab; drop them, or drop --kubeconfig.",
    );
  if (kubeconfig === undefined && options.context)
    throw new InputError("--context needs --kubeconfig; without both, the scenario runs in a throwaway lab.");
  if (options.profile) checkProfiling(scenario, options);
  for (const warning of scenario.warnings) progress(`warning: ${warning}`);
  if (out !== undefined) await openRunOut(out);
  let hasBegun = false;
  function begin(target: Target): Promise<Result> {
    hasBegun = true;
    return runOn(target, scenario, options);
  }
  try {
    if (kubeconfig === undefined)
      return await begin(await openLab(scenario, { ...options, logs: out && join(out, "logs"), progress }));
    return await withCluster(
      options,
      (client) =>
        withProvider({ ...options, address }, async (provider) =>
          begin(await openCluster(scenario, { ...options, client, provider, progress })),
        ),
      progress,
    );
  } catch (error) {
    // A run that is refused leaves the last result alone, and a run that fails to start does not.
    if (out !== undefined && !hasBegun && !(error instanceof InputError)) await removeResultFiles(out);
    throw error;
  }
}

/** Resolves also if a step fails or a threshold is missed: look at the result's `outcome`. */
export function runScenario(file: string, options: RunOptions = {}): Promise<Result> {
  return guarded(async () => {
    const scenario = await loadScenario(file, options);
    const { strict = true } = options;
    const [unchecked] = strict ? scenario.relativeThresholds : [];
    if (unchecked)
      throw new InputError(
        `${file}: thresholds.${pathOf(unchecked.scope, unchecked.figure)}: only \`sweep\` can check a relative threshold. Use that, or pass --no-strict to run without checking it.`,
      );
    for (const { scope, figure } of scenario.relativeThresholds)
      options.progress?.(
        `warning: the relative threshold on ${pathOf(scope, figure)} is not checked: only \`sweep\` has a baseline`,
      );
    return runLoaded(scenario, { ...options, strict });
  });
}
