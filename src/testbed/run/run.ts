import { EventEmitter, setMaxListeners } from "node:events";
import { messageOf } from "../../base/errors.js";
import type { Progress } from "../../base/progress.js";
import { configOf } from "../../cloud/config/input.js";
import { createObjects } from "../../kube/objects.js";
import { guessesIn } from "../input/prices/apply-prices.js";
import { appliedOf } from "../input/scenario/applied/applied.js";
import { slowedCalls } from "../input/scenario/provider-input.js";
import type { Scenario } from "../input/scenario/scenario.js";
import { externalSeriesIn, seriesIn } from "../input/scenario/series.js";
import { settingsOf } from "../input/scenario/settings.js";
import { whyUnsettled } from "../judge/explain/settled.js";
import { History } from "../judge/history/history.js";
import type { Result } from "../judge/result/result-schema.js";
import { resultOf } from "../judge/result/result.js";
import type { Emit, RunEvent } from "../record/events.js";
import type { Clock } from "./clock/clock.js";
import { mayLeaveLoopsOut, measuresLoops } from "./loops/every-loop.js";
import { IdleLoops } from "./loops/idle-loops.js";
import { createMetricsApi } from "./metrics/metrics-api.js";
import { PodIndex } from "./metrics/pod-index.js";
import { groupFacts } from "./observe/group-facts.js";
import { observe } from "./observe/observer.js";
import { followStalls } from "./observe/stalls.js";
import { outlookOf } from "./outlook.js";
import type { Profiler } from "./profiler.js";
import { statusOf } from "./status.js";
import { settle } from "./steps/apply.js";
import type { RunContext } from "./steps/context.js";
import { perform } from "./steps/perform.js";
import { scanOffsetOf } from "./steps/scan-offset.js";
import { reachStart } from "./steps/set-clock.js";
import type { Target } from "./target/target.js";
import { createPodDice } from "./workloads/pod-dice.js";
import { WorkloadSet } from "./workloads/workload-set.js";

export interface StepListeners {
  signal?: AbortSignal;
  /** Told as each step begins; `status` describes the run at the moment it is called. */
  onStep?(title: string, status: () => string): void;
  onEvent?(event: RunEvent): void;
}

const blindForSeconds = 30;

/** A run whose programs have died, or that has long been unable to see its cluster, must not go on to pass. */
function checkHealth(target: Target, history: History, clock: Clock): void {
  target.checkHealth();
  const gap = history.mishaps.openGap("nodes") ?? history.mishaps.openGap("pods");
  if (gap && clock.time() - gap.from > blindForSeconds)
    throw new Error(`the API server has not answered for ${blindForSeconds} s: ${gap.reason}`);
}

/** Runs the steps until one fails. Whatever is learnt on the way becomes an event, and the result is made of those alone. */
export async function performScenario(
  scenario: Scenario,
  target: Target,
  listeners: StepListeners & { strict?: boolean; variant?: string; progress?: Progress; profiler?: Profiler },
): Promise<Result> {
  const { client, input, setting, runId, clock } = target;
  const { profiler } = listeners;
  const history = new History();
  const ending = new AbortController();
  const signal = AbortSignal.any([ending.signal, ...(listeners.signal ? [listeners.signal] : [])]);
  const events = new EventEmitter().setMaxListeners(0);
  let idleLoops: IdleLoops | undefined;
  const emit: Emit = (partial) => {
    if (history.log.end) return;
    const event = { ...partial, at: partial.at ?? clock.time() } as RunEvent;
    history.apply(event);
    idleLoops?.seeEvent(event);
    events.emit("event");
    listeners.onEvent?.(event);
  };
  const config = configOf(input);
  const { partitions, simulation } = input.settings;
  const slowed = slowedCalls(scenario, input);
  const watching = new AbortController();
  // Each watch and each sleeper listens.
  setMaxListeners(0, signal, watching.signal);
  const recorder = { client, emit, clock, signal: watching.signal };
  const workloads = new WorkloadSet({
    objects: createObjects(client),
    runId,
    partitions,
    names: scenario.workloadNames,
    recorder,
    progress: listeners.progress,
    holdsCronJobs: scenario.startAt !== undefined,
  });
  let monitor: NodeJS.Timeout | undefined;
  let { startAutoscaler } = target;

  try {
    emit({
      type: "run",
      version: 1,
      name: scenario.name,
      startedAt: new Date().toISOString(),
      seed: simulation.seed,
      speed: 1,
      clock: clock.kind,
      speedLimit: clock.kind === "skipping" && scenario.speed !== "auto" ? scenario.speed : undefined,
      versions: setting.versions,
      hasAutoscaler: setting.hasAutoscaler,
      autoscalerDigest: setting.autoscalerDigest,
      autoscalerFlags: setting.autoscalerFlags,
      autoscalerDefaults: setting.autoscalerDefaults,
      hasLog: setting.logFile !== undefined,
      measuresLoops: measuresLoops(scenario) || undefined,
      hasLatency: slowed.size > 0,
      partitions,
      settings: settingsOf(scenario, config, input.config.value),
      applied: appliedOf(scenario, config, input.config.value, target.withoutScheduler !== undefined),
      thresholds: scenario.thresholds,
      measureFrom: scenario.measureFrom,
      hasSetup: scenario.steps[0]?.isSetup,
      hasWarmUp: scenario.steps.some(({ isWarmUp }) => isWarmUp) || undefined,
      strict: listeners.strict,
      variant: listeners.variant,
    });
    emit({ type: "groups", groups: groupFacts(config, setting.owner) });
    const guesses = guessesIn(config, scenario.guesses);
    if (guesses.length > 0)
      emit({
        type: "guessed-prices",
        offerings: guesses.map(({ group, place, type }) => ({ group, place, type })),
      });
    if (setting.hasAutoscaler && !setting.scrape.autoscaler) {
      const reason = "their address is not known; pass --autoscaler-metrics";
      emit({ type: "gap", source: "autoscaler", reason, since: 0 });
    }
    for (const note of scenario.doubts) emit({ type: "doubt", note });
    for (const difference of scenario.differences) emit({ type: "difference", ...difference });
    const measured = seriesIn(scenario.steps).length > 0 ? new PodIndex() : undefined;
    if (measured)
      await target.serve?.(
        createMetricsApi({
          history,
          clock,
          pods: measured,
          external: externalSeriesIn(scenario.steps),
          onRead: () => workloads.timers.seeMetricsRead(),
        }),
      );
    // In a given cluster, the scan is at no set point anyway.
    const offset = (): number => (target.withoutAutoscaler ? scanOffsetOf(history) : 0);
    if (offset() > 0 && !history.run.hasSetup) await clock.pass(offset(), signal);
    const drawTimes = createPodDice(client, simulation.seed);
    if (mayLeaveLoopsOut(scenario, input, history)) idleLoops = new IdleLoops(history, recorder);
    const observer = await observe(recorder, setting, {
      loops: idleLoops,
      starvedSeconds: target.starvedSeconds,
      withPast: false,
      isAutoscalerDue: () => startAutoscaler !== undefined,
      slowedCalls: slowed,
      workloadOf: (pod) => workloads.nameOf(pod),
      runsFor: (pod) => workloads.runsFor(pod),
      onNew(pod) {
        workloads.demand.see({ ...pod, kind: "Pod" });
        measured?.add(pod);
        const workload = workloads.nameOf(pod);
        if (workload !== undefined) drawTimes(pod, workload).catch((error: unknown) => ending.abort(error));
      },
      onSuccess: (jobUid, at) => workloads.demand.seeSuccess(jobUid, at),
      onEnd(id, uid, how) {
        measured?.remove(id);
        // A pod of its own that was driven off its node, or lost with it, is still wanted.
        const isLost =
          how === "evicted" || how === "preempted" || history.cluster.pods.get(id)?.how === "stranded";
        if (!isLost) workloads.demand.drop(uid);
      },
    });
    if (idleLoops) idleLoops.readLog = observer.readLog;
    const context: RunContext = {
      target,
      clock,
      history,
      emit,
      events,
      workloads,
      provider: { input },
      observer,
      progress: listeners.progress ?? (() => {}),
      signal,
    };
    await observer.keepUp(target.isFollowable);
    clock.outlook = () => outlookOf(history, clock.time(), workloads.timers.nextAt());
    clock.start();
    const lookForStalls = followStalls(recorder, () => target.stoppedPrograms());
    monitor = setInterval(() => {
      lookForStalls();
      if (clock.time() - history.now > 5) emit({ type: "tick" });
      try {
        checkHealth(target, history, clock);
      } catch (error) {
        ending.abort(error);
      }
    }, 250);

    async function bringInAutoscaler(): Promise<void> {
      if (!startAutoscaler) return;
      await settle(context);
      emit({ type: "autoscaler-started", ...(await startAutoscaler()) });
      startAutoscaler = undefined;
    }
    async function endSetup(): Promise<void> {
      await (startAutoscaler ? bringInAutoscaler() : settle(context));
      if (offset() > 0) emit({ type: "scan-offset", seconds: offset() });
      await clock.sleepUntil(clock.time() + offset(), signal);
      await observer.poll();
      if (scenario.startAt !== undefined) await reachStart(scenario.startAt, context);
    }
    for (const [index, step] of scenario.steps.entries()) {
      listeners.onStep?.(
        `[${index + 1}/${scenario.steps.length}] ${step.title}`,
        statusOf(history, clock, scenario.steps.slice(index)),
      );
      const startsPhase = step.changesLoad === true || step.name !== undefined;
      // What the counters hold so far must go to the phase before.
      const polled = startsPhase && index > 0 ? observer.poll() : undefined;
      if (target.isFollowable) await polled;
      emit({ type: "step", title: step.title, name: step.name, startsPhase, isSetup: step.isSetup });
      if (history.beganSettled === undefined && history.measuredFrom !== undefined) {
        emit({ type: "measuring", isSettled: whyUnsettled(history) === undefined });
        if (profiler) await clock.holding(() => profiler.start());
      }
      if (step.observed) emit({ type: "observed", ...step.observed });
      let error: string | undefined;
      try {
        if (step.isWarmUp) await bringInAutoscaler();
        await perform(step.task, context);
        const next = scenario.steps[index + 1];
        if (step.isSetup && !next?.isSetup) await endSetup();
        // A wait ends at a time that the autoscaler's scan has set, whatever offset came before.
        else if (
          step.type === "wait" &&
          !step.isSetup &&
          (next?.changesLoad || history.measuredFrom === undefined)
        )
          await clock.sleepUntil(clock.time() + offset(), signal);
        checkHealth(target, history, clock);
      } catch (cause) {
        error = listeners.signal?.aborted ? "interrupted" : messageOf(ending.signal.reason ?? cause);
      }
      emit({ type: "step-end", error });
      if (error) break;
    }
    idleLoops?.end();
    clock.stop();
    clearInterval(monitor);
    lookForStalls(true);
    watching.abort();
    await observer.poll();
    await profiler?.end();
    emit({
      type: "end",
      events: history.log.eventCount + 1,
      realSeconds: Number(clock.realSeconds().toFixed(3)),
    });
    return resultOf(history);
  } finally {
    clearInterval(monitor);
    idleLoops?.end();
    clock.stop();
    watching.abort();
    ending.abort();
  }
}
