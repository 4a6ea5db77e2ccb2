import type { History } from "../history/history.js";
import { firstWhere, Level, oncePerSpan, within } from "../history/level.js";
import type { Doubt, Doubter } from "./doubt.js";
import { isSeen } from "./figure.js";
import { figureNames, modelErrors, recoveryFigures } from "./figures.js";
import type { FigureName, FigureSet } from "./figures.js";
import { loopPace } from "./loop-pace.js";
import type { View } from "./view.js";

const waits = figureNames.filter((name) => /wait/i.test(name));
const rises: FigureName[] = ["scaleUp50", "scaleUp90", "scaleUp100"];
const falls: FigureName[] = ["scaleDown50", "scaleDown90", "scaleDown100"];
const reactions: FigureName[] = [
  ...waits,
  ...rises,
  ...recoveryFigures,
  "unavailablePodSeconds",
  "unservedCpuSeconds",
  "podsNeverBound",
  "peakPods",
];
const loopTimes: FigureName[] = ["loopMean", "loopProviderMean"];
const use: FigureName[] = [
  "nodeHours",
  "cost",
  "costPerHour",
  "cpuUtilisation",
  "memoryUtilisation",
  "peakNodes",
  ...modelErrors,
];

/** A delay of this share of a time is let pass. The aim is a fifth, and the delay is only an estimate. */
const tolerance = 1 / 8;
/** What the API server, the scheduler and kwok add to a pod's way to a new node, on the machine's clock. */
const plumbingSeconds = 0.15;

const short = (value: number): number => Number(value.toPrecision(2));
const roundSpeed = (most: number): number => [100, 60, 30, 20, 10, 5, 2].find((each) => each <= most) ?? 1;

type Scale = [FigureName, number];

/** For each figure that a delay adds to, the simulated seconds that it adds to: of single reactions, and of a node's life. */
function scalesOf(view: View, figures: FigureSet): { times: Scale[]; lives: Scale[] } {
  const scale = (name: FigureName, by = name, factor = 1): Scale[] => {
    const figure = figures[by];
    return figure && isSeen(figure) ? [[name, figure.value * factor]] : [];
  };
  const nodes = view.tally.nodes.at(view.from) + view.tally.arrivals.growth(view);
  return {
    times: [
      ...[...waits, ...rises, ...falls, ...recoveryFigures, "duration" as const].flatMap((name) =>
        scale(name),
      ),
      ...scale("unavailablePodSeconds", "podWaitMean"),
      ...scale("unservedCpuSeconds", "podWaitMean"),
    ],
    lives: nodes > 0 ? use.flatMap((name) => scale(name, "nodeHours", 3600 / nodes)) : [],
  };
}

/** When a counter first grew. */
const firstOf = (level: Level): number =>
  level.points({ from: 0, to: Infinity }).find(({ value }) => value > 0)?.at ?? Infinity;

/** A launch that fails at once is seen in the next loop, since a scale-up refreshes the autoscaler's list. */
function firstUnnoticedFailure({ census, decisions, run, now }: History): number {
  const noticed = decisions.list().filter(({ kind }) => kind === "failure");
  const first = census.total.failedLaunches.points({ from: 0, to: now }).find(({ at, value }) => {
    // The provider's counter is read twice a second.
    const next = noticed[firstWhere(noticed, (decision) => decision.at >= at - run.speed)];
    return value > 0 && (next?.at ?? Infinity) > at + 30;
  });
  return first?.at ?? Infinity;
}

/** What the machine's own delays, multiplied by the speed, and the timers that no flag sets may have distorted. */
export const speedDoubts: Doubter = (history) => {
  const { speed } = history.run;
  const scan = history.tuning.flags.seconds("scan-interval");
  const ofTimers = speed > 1 ? timerDoubts(history) : [];
  const paceIn = oncePerSpan((span) => loopPace(history, span));
  const lagIn = oncePerSpan((span) =>
    within(history.lags, span).reduce((most, { seconds }) => Math.max(most, seconds), 0),
  );

  function delayed(seconds: number, scales: Scale[], note: string): Doubt {
    const hit = scales.filter(([, scale]) => seconds > scale * tolerance);
    const least = Math.max(10, Math.min(...hit.map(([, scale]) => scale - seconds)));
    return {
      note,
      figures: hit.map(([name]) => name),
      speed: roundSpeed(Math.min(speed / 2, (speed * least * tolerance) / seconds)),
    };
  }

  function loopDoubts(view: View, times: Scale[], lives: Scale[]): Doubt[] {
    const { mean, worst, share } = paceIn({ from: view.from, to: view.reach.to });
    // A pod waits for one loop to end, and then for the whole of the next.
    const delayAt = (loop: number): number => (speed - 1) * (2 * loop + plumbingSeconds);
    const cause = `At speed ${speed}, the machine's own delays add up to ${short(delayAt(worst))} s to a reaction.`;
    const overLives = `At speed ${speed}, the machine's own delays add about ${short(delayAt(mean))} s to a node's life.`;
    const doubts = [delayed(delayAt(worst), times, cause), delayed(delayAt(mean), lives, overLives)];
    if (worst * speed > scan / 2)
      doubts.push({
        note: `A loop took ${short(worst * speed)} s of simulated time, and the scan interval is ${scan} s, so the autoscaler decided less often than it would.`,
        figures: [...reactions, "evictions", "replacements", "pods"],
        speed: roundSpeed(scan / 2 / worst),
      });
    const busy = share * speed;
    if (busy > 0.2)
      doubts.push({
        note: `The autoscaler was in a loop for ${Math.round(Math.min(busy, 1) * 100)}% of the time, so it made fewer loops, on a busier machine.`,
        figures: ["loops", "providerCalls", ...loopTimes],
        speed: roundSpeed((speed * 0.2) / busy),
      });
    else if (speed >= 5)
      doubts.push({
        note: `The cluster changed ${speed} times as fast, so each loop shared the machine with more work.`,
        figures: loopTimes,
        speed: 2,
      });
    return doubts;
  }

  return (view, figures) => {
    const { times, lives } = scalesOf(view, figures);
    const doubts = speed > 1 ? loopDoubts(view, times, lives) : [];
    const lag = lagIn({ from: view.from, to: view.reach.to });
    if (lag > 10) {
      const late = delayed(lag / 2, [...times, ...lives], `The load came up to ${short(lag)} s late.`);
      // A short peak may have been over before its pods were made.
      doubts.push({ ...late, figures: [...late.figures, "pods", "peakPods"] });
    }
    // The doubts about loop times weigh least, as few ask for those.
    const isLight = ({ figures: names }: Doubt): number => Number(names === loopTimes);
    return [...doubts, ...ofTimers.filter(({ since }) => since <= view.reach.to)].sort(
      (a, b) => isLight(a) - isLight(b),
    );
  };
};

/** The timers that a speed cannot scale, each from when it came into play. */
function timerDoubts(history: History): (Doubt & { since: number })[] {
  const { run, census } = history;
  const { speed } = run;
  const doubts: (Doubt & { since: number })[] = [];
  const step = history.steps.find(({ unscaled }) => unscaled);
  if (step)
    doubts.push({
      note: `A ${step.unscaled?.join(" or a ")} keeps the machine's time, so it acted too seldom.`,
      advice: "Try speed auto.",
      figures: figureNames,
      since: step.at,
    });
  if (speed >= 5 && run.hasAutoscaler && census.total.pods.length > 1)
    doubts.push({
      note: `The scheduler's shortest backoff came to ${speed} s and not 1 s, which changes which pods wait longest.`,
      figures: ["podWaitP99", "podWaitMax"],
      speed: 2,
      since: 0,
    });
  const { interruptions, evictions } = census.total;
  if (run.hasAutoscaler)
    doubts.push({
      note: "Instances failed or were taken away. The autoscaler lists them every 2 min of the machine's time, so it may have learnt of that late.",
      figures: [...reactions, "failedLaunches"],
      speed: 1,
      since:
        history.neverRegisteredAt.size > 0
          ? 0
          : Math.min(firstOf(interruptions), firstUnnoticedFailure(history)),
    });
  if (history.budgets.size > 0 && evictions.value > 0)
    doubts.push({
      note: "The autoscaler retries an eviction that a budget refused after 10 s of the machine's time, so drains may have taken longer, or been given up.",
      figures: [...falls, "evictions", "replacements"],
      speed: 1,
      // An eviction may have been refused long before the first went through.
      since: Math.min(
        firstOf(evictions),
        history.decisions.entries.find(({ kind }) => kind === "scale-down")?.at ?? Infinity,
      ),
    });
  return doubts;
}
