import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.js";
import { scaleGroup } from "../grpc/client.js";
import { createObjects } from "../kube/objects.js";
import type { Result } from "../report/result.js";
import { WorkloadSet } from "../workload/workload-set.js";
import { resized } from "../workload/workload.js";
import { Measurement } from "./measurement.js";
import { patched } from "./provider-input.js";
import type { Scenario, Step } from "./scenario.js";
import { isWithin } from "./schema.js";
import { summarise } from "./summary.js";
import type { LoadChanges } from "./summary.js";
import type { Target } from "./target.js";
import { waitUntil } from "./wait.js";
import type { RunContext } from "./wait.js";

export interface RunOptions {
  signal: AbortSignal;
  /** Told as each step begins; `status` describes the run at the moment it is called. */
  onStep(title: string, status: () => string): void;
  /** Given the result before the target is closed, so that a failure to clean up does not lose it. */
  onResult(result: Result): Promise<void>;
}

async function perform(step: Step, context: RunContext, load: LoadChanges): Promise<void> {
  const { target, measurement, workloads, signal } = context;
  const at = measurement.now();
  const note = (from: number, to: number): void => {
    if (from !== to) load[to > from ? "raisedAt" : "loweredAt"].push(at);
  };
  switch (step.type) {
    case "apply":
      load.raisedAt.push(at);
      for (const workload of step.workloads) await workloads.apply(workload, signal);
      return;
    case "scale": {
      const { from, to, overMs } = step;
      note(from, to);
      let size = from;
      while (size !== to) {
        if (overMs > 0) await sleep(Math.min(1000, overMs / Math.abs(to - from)), undefined, { signal });
        const share = overMs > 0 ? Math.min(1, ((measurement.now() - at) * 1000) / overMs) : 1;
        size = from + Math.trunc((to - from) * share);
        await workloads.apply(resized(step.workload, size), signal);
      }
      return;
    }
    case "delete":
      load.loweredAt.push(at);
      return workloads.remove(step.workload);
    case "scaleGroup":
      return note(await scaleGroup(target.provider, step.group, step.to), step.to);
    case "simulation":
      context.input = patched(context.input, { simulation: step.patch }, step.source);
      await target.configure(context.input);
      return void measurement.faults.push({ at: measurement.now(), label: "simulation changed" });
    case "restartAutoscaler":
      await measurement.scrape();
      measurement.faults.push({ at, label: "autoscaler restarted" });
      return target.restartAutoscaler();
    case "wait":
      return waitUntil(step.wait, context);
    case "sleep":
      return sleep(step.ms, undefined, { signal });
  }
}

/** Runs the steps until one fails, and closes the target whatever happens. */
export async function runScenario(scenario: Scenario, target: Target, options: RunOptions): Promise<Result> {
  const { signal } = options;
  const { client, input } = target;
  const runId = randomBytes(6).toString("hex");
  const workloads = new WorkloadSet(createObjects(client), runId, input.settings.partitions);
  const measurement = new Measurement(target);
  const context: RunContext = { target, measurement, workloads, runId, input, signal };
  const status = (): string => {
    const { pendingPods, boundPods } = measurement.recorder.countPods();
    const { nodes, readyNodes } = measurement.recorder.countNodes();
    return `${Math.round(measurement.now())} s: pods ${pendingPods} pending, ${boundPods} bound; nodes ${readyNodes}/${nodes} Ready`;
  };

  try {
    const { gitVersion } = await client.json<{ gitVersion: string }>("GET", "/version");
    await measurement.start(runId);
    const startedAt = new Date().toISOString();
    const load: LoadChanges = { raisedAt: [], loweredAt: [] };
    const steps: Result["steps"] = [];
    let error: string | undefined;
    for (const [index, step] of scenario.steps.entries()) {
      options.onStep(`[${index + 1}/${scenario.steps.length}] ${step.title}`, status);
      const at = measurement.now();
      try {
        signal.throwIfAborted();
        await perform(step, context, load);
        target.checkHealth();
      } catch (cause) {
        error = signal.aborted ? "interrupted" : messageOf(cause);
      }
      steps.push({ title: step.title, at, seconds: measurement.now() - at, error });
      if (error) break;
    }
    await measurement.stop();

    const figures = summarise(measurement.recorder, load, measurement);
    const thresholds = scenario.thresholds.map((threshold) => ({
      ...threshold,
      met: isWithin(figures[threshold.figure], threshold),
    }));
    const result: Result = {
      version: 1,
      name: scenario.name,
      startedAt,
      outcome: error ? "failed" : thresholds.every(({ met }) => met) ? "passed" : "missed",
      seed: input.settings.simulation.seed,
      versions: { ...target.versions, kubernetes: gitVersion.replace(/^v/, "") },
      autoscalerFlags: target.autoscalerFlags,
      steps,
      figures,
      thresholds,
      faults: measurement.faults,
      timeline: measurement.timeline(),
    };
    await options.onResult(result);
    return result;
  } finally {
    await measurement.stop();
    await target.close(async () => {
      const removals = await Promise.allSettled(
        [...workloads.applied.values()].map((workload) => workloads.remove(workload)),
      );
      for (const removal of removals) if (removal.status === "rejected") throw removal.reason;
    });
  }
}
