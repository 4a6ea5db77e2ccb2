import { readFlags } from "../../../autoscaler/flags.js";
import type { History } from "../history/history.js";
import { firstWhere } from "../history/level.js";
import type { FigureName, Figures } from "./figures.js";

export interface Doubt {
  note: string;
  figures: FigureName[];
  /** A speed at which it should not arise. */
  speed?: number;
}

const waits: FigureName[] = ["podWaitMean", "podWaitP50", "podWaitP90", "podWaitP99", "podWaitMax"];
const rises: FigureName[] = ["scaleUp50", "scaleUp90", "scaleUp100"];
const falls: FigureName[] = ["scaleDown50", "scaleDown90", "scaleDown100"];
const reactions: FigureName[] = [...waits, ...rises, "unavailablePodSeconds", "podsNeverBound"];
const loopTimes: FigureName[] = ["loopMean", "loopProviderMean"];
const use: FigureName[] = ["nodeHours", "cost", "cpuUtilisation", "memoryUtilisation", "peakNodes"];

/** A delay of this share of a time is let pass. The aim is a fifth, and the delay is only an estimate. */
const tolerance = 1 / 8;
/** What the API server, the scheduler and kwok add to a pod's way to a new node, on the machine's clock. */
const plumbingSeconds = 0.15;

const short = (value: number): number => Number(value.toPrecision(2));
const roundSpeed = (most: number): number => [100, 60, 30, 20, 10, 5, 2].find((each) => each <= most) ?? 1;

/** For each figure that a delay adds to, the simulated seconds that it adds to. */
function scalesOf({ census }: History, figures: Partial<Figures>): [FigureName, number][] {
  const { nodeHours, podWaitMean } = figures;
  const nodeLife = nodeHours ? (nodeHours * 3600) / Math.max(1, census.nodes.size) : undefined;
  const pairs: [FigureName, number | null | undefined][] = [
    ...[...waits, ...rises, ...falls, "duration" as const].map(
      (name): [FigureName, number | null | undefined] => [name, figures[name]],
    ),
    ["unavailablePodSeconds", podWaitMean],
    ...use.map((name): [FigureName, number | undefined] => [name, nodeLife]),
  ];
  return pairs.filter((pair): pair is [FigureName, number] => typeof pair[1] === "number");
}

/** A launch that fails at once is seen in the next loop, since a scale-up refreshes the autoscaler's list. */
function hadUnnoticedFailure({ census, decisions, run, now }: History): boolean {
  if (census.total.failedLaunches.value === 0) return false;
  const noticed = decisions.list().filter(({ kind }) => kind === "failure");
  return census.total.failedLaunches.points({ from: 0, to: now }).some(({ at, value }) => {
    // The provider's counter is read twice a second.
    const next = noticed[firstWhere(noticed, (decision) => decision.at >= at - run.speed)];
    return value > 0 && (next?.at ?? Infinity) > at + 30;
  });
}

/** What the machine's own delays, multiplied by the speed, and the timers that no flag sets may have distorted. */
export function speedDoubts(history: History, figures: Partial<Figures>): Doubt[] {
  const { run, census, now } = history;
  const { speed } = run;
  const scales = scalesOf(history, figures);
  function delayed(seconds: number, cause: string): Doubt {
    const hit = scales.filter(([, scale]) => seconds > scale * tolerance);
    const least = Math.max(10, Math.min(...hit.map(([, scale]) => scale - seconds)));
    return {
      note: cause,
      figures: hit.map(([name]) => name),
      speed: roundSpeed(Math.min(speed / 2, (speed * least * tolerance) / seconds)),
    };
  }

  const doubts: Doubt[] = [];
  const working = history.counter("loopSeconds").value;
  const loop = working / Math.max(1, history.counter("loops").value);
  const scan = readFlags(run.autoscalerFlags).seconds("scan-interval");
  // A pod waits for one loop to end, and then for the whole of the next.
  const delay = (speed - 1) * (2 * loop + plumbingSeconds);
  if (speed > 1)
    doubts.push(
      delayed(
        delay,
        `At speed ${speed}, the machine's own delays add about ${short(delay)} s to each reaction.`,
      ),
    );
  if (speed > 1 && loop * speed > scan / 2)
    doubts.push({
      note: `A loop took ${short(loop * speed)} s of simulated time, and the scan interval is ${scan} s, so the autoscaler decided less often than it would.`,
      figures: [...reactions, "evictions", "pods"],
      speed: roundSpeed(scan / 2 / loop),
    });
  const lag = history.lags.reduce((most, { seconds }) => Math.max(most, seconds), 0);
  if (lag > 10) {
    const late = delayed(lag / 2, `The load came up to ${short(lag)} s late.`);
    // A short peak may have been over before its pods were made.
    doubts.push({ ...late, figures: [...late.figures, "pods"] });
  }
  if (speed === 1) return doubts;

  const busy = (working * speed) / Math.max(now, 1);
  const isBusy = busy > 0.2;
  if (isBusy)
    doubts.push({
      note: `The autoscaler was in a loop for ${Math.round(Math.min(busy, 1) * 100)}% of the time, so it made fewer loops, on a busier machine.`,
      figures: ["loops", "providerCalls", ...loopTimes],
      speed: roundSpeed((speed * 0.2) / busy),
    });
  if (speed >= 5 && run.hasAutoscaler && census.total.pods.length > 1)
    doubts.push({
      note: `The scheduler's shortest backoff came to ${speed} s and not 1 s, which changes which pods wait longest.`,
      figures: ["podWaitP99", "podWaitMax"],
      speed: 2,
    });
  const { interruptions, evictions } = census.total;
  if (
    run.hasAutoscaler &&
    (interruptions.value + history.neverRegisteredAt.size > 0 || hadUnnoticedFailure(history))
  )
    doubts.push({
      note: "Instances failed or were taken away. The autoscaler lists them every 2 min of the machine's time, so it may have learnt of that late.",
      figures: [...reactions, "failedLaunches"],
      speed: 1,
    });
  if (history.budgets.size > 0 && evictions.value > 0)
    doubts.push({
      note: "The autoscaler retries an eviction that a budget refused after 10 s of the machine's time, so drains may have taken longer, or been given up.",
      figures: [...falls, "evictions"],
      speed: 1,
    });
  if (speed >= 5 && !isBusy)
    doubts.push({
      note: `The cluster changed ${speed} times as fast, so each loop shared the machine with more work.`,
      figures: loopTimes,
      speed: 2,
    });
  return doubts;
}
