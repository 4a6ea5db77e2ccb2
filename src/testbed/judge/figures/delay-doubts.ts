import { sumOf } from "../../../base/sum.js";
import { formatTime } from "../../../base/wording.js";
import type { History } from "../history/history.js";
import { within } from "../history/level.js";
import type { Span } from "../history/level.js";
import type { Doubter } from "./doubt.js";
import { figureNames, figureTable } from "./figures.js";
import type { FigureName } from "./figures.js";

interface Stall extends Span {
  program: string;
}

/** Stalls that add up to less than this are lost in the wait for the next loop. */
const harmlessSeconds = 5;
/** Stalls of this share of a time cannot move a sum over it by much more. */
const harmlessShare = 0.005;

/** Returns the figures that a delay of this many seconds in the span may have moved. */
const movedBy = (seconds: number, { from, to }: Span): FigureName[] =>
  figureNames.filter(
    (name) => seconds >= (to - from) * harmlessShare || figureTable[name].accumulates !== "steadily",
  );

/** Times in which the autoscaler served its metrics, and yet did not loop. */
function silences({ run, tuning, metrics, mishaps: { gaps }, troubles, now }: History): Stall[] {
  const { loopSamples, firstSampleAt } = metrics;
  const start = firstSampleAt.autoscaler;
  if (start === undefined || run.autoscalerFlags.length === 0) return [];
  const patience = Math.max(60, 3 * tuning.flags.seconds("scan-interval")) + 2;
  return [...loopSamples, { at: now, loops: 1, seconds: 0 }].flatMap(({ at: to, loops, seconds }, index) => {
    const from = loopSamples[index - 1]?.at ?? start;
    const awaySeconds = troubles
      .askedRestartsIn({ from, to })
      .reduce((sum, { since, at }) => sum + at - since, 0);
    const isSilent =
      metrics.loopingSeconds({ from, to }) - awaySeconds - seconds * run.speed > loops * patience;
    return isSilent && !gaps.some((gap) => gap.source === "autoscaler" && gap.from < to && gap.to > from)
      ? [{ program: "autoscaler", from, to }]
      : [];
  });
}

/** One stall may have been noticed in several ways. */
function joined(stalls: Stall[]): Stall[] {
  const all: Stall[] = [];
  const latest = new Map<string, Stall>();
  for (const stall of stalls.toSorted((a, b) => a.from - b.from)) {
    const last = latest.get(stall.program);
    if (last && stall.from <= last.to) last.to = Math.max(last.to, stall.to);
    else {
      all.push(stall);
      latest.set(stall.program, stall);
    }
  }
  return all;
}

/** A program that stood still leaves another cluster behind, so all that comes after is in doubt. */
export const stallDoubts: Doubter = (history) => {
  const seen = history.mishaps.stalls.map(({ program, since, at }) => ({ program, from: since, to: at }));
  const { measuredFrom = Infinity } = history;
  // A short stall in the setup leaves no trace.
  const all = joined([...seen, ...silences(history)]).filter(
    ({ from, to }) => to > measuredFrom || to - from >= harmlessSeconds,
  );
  const pauses = all.filter(({ program }) => program === "runner");
  // While the runner stands still, every program seems to.
  const stalls = all.filter(
    (stall) =>
      !pauses.some(
        (pause) =>
          pause !== stall &&
          Math.min(pause.to, stall.to) - Math.max(pause.from, stall.from) > (stall.to - stall.from) / 2,
      ),
  );
  return (view) => {
    const earlier = stalls.filter(({ from }) => from < view.reach.to);
    const seconds = earlier.reduce((sum, { from, to }) => sum + to - from, 0);
    if (!earlier[0] || seconds < harmlessSeconds) return [];
    const programs = [...new Set(earlier.map(({ program }) => program))].join(" and the ");
    return [
      {
        note: `The ${programs} stood still for ${formatTime(seconds)}, from ${formatTime(earlier[0].from)}.`,
        advice: "Run it again, undisturbed.",
        figures: movedBy(seconds, view),
      },
    ];
  };
};

/** The provider's counters are read this often, so its part of a loop may show that much later. */
const sampleSeconds = 30;

/** A loop that lasts longer than the scan interval decides late. A simulated latency would do that on any machine, and is no doubt. */
export const slowLoopDoubts: Doubter = ({ metrics: { loopSamples, counters }, tuning, run }) => {
  const scan = tuning.flags.seconds("scan-interval");
  const slow = loopSamples.flatMap(({ at, slowest }, index) => {
    const from = Math.max(0, (loopSamples[index - 1]?.at ?? 0) - slowest);
    const askedFor = run.hasLatency ? counters.providerSeconds.growth({ from, to: at + sampleSeconds }) : 0;
    return slowest - askedFor > Math.max(scan, harmlessSeconds) ? [{ from, at, slowest }] : [];
  });
  return (view) => {
    const earlier = slow.filter(({ from }) => from < view.reach.to);
    if (!earlier[0]) return [];
    const longest = earlier.reduce((most, { slowest }) => Math.max(most, slowest), 0);
    const seconds = sumOf(earlier, ({ slowest }) => slowest);
    return [
      {
        note: `A loop of the autoscaler's took ${formatTime(longest)} or more, and its scan interval is ${formatTime(scan)}, so it decided late. The first such loop had ended by ${formatTime(earlier[0].at)}.`,
        advice: "Run it again on a machine that is less busy, or larger.",
        figures: movedBy(seconds, view),
      },
    ];
  };
};

/** A step that is less late than this still comes within about one scan of its time. */
const harmlessLagSeconds = 10;

/** A change of load that came late was not the scenario's, and a short peak may have been over before its pods were made. */
export const lagDoubts: Doubter = ({ mishaps }) => {
  const long = mishaps.lags.filter(({ seconds }) => seconds > harmlessLagSeconds);
  return (view) => {
    const own = within(long, { from: view.from, to: view.reach.to });
    if (own.length === 0) return [];
    const worst = own.reduce((most, { seconds }) => Math.max(most, seconds), 0);
    return [
      {
        note: `The load came up to ${formatTime(worst)} late.`,
        advice: "Run it again on a machine that is less busy.",
        figures: movedBy(worst, view),
      },
    ];
  };
};
