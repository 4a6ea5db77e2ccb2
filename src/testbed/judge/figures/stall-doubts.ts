import { formatTime } from "../../../base/wording.js";
import { History } from "../history/history.js";
import type { Span } from "../history/level.js";
import type { Doubter } from "./doubt.js";
import { figureNames } from "./figures.js";
import type { FigureName } from "./figures.js";

interface Stall extends Span {
  program: string;
}

/** Shorter than this, in simulated seconds, a stall is lost in the wait for the next loop. */
const harmlessSeconds = 5;
/** Stalls of this share of a time cannot move a sum over it by much more. */
const harmlessShare = 0.005;
const sums: FigureName[] = [
  "cost",
  "costPerHour",
  "nodeHours",
  "nodeHoursError",
  "nodeHoursGap",
  "cpuUtilisation",
  "memoryUtilisation",
  "loops",
  "providerCalls",
  "duration",
];

/** Times in which the autoscaler served its metrics, and yet did not loop. */
function silences({ run, tuning, loopSamples, firstSampleAt, gaps, troubles, now }: History): Stall[] {
  const start = firstSampleAt.autoscaler;
  if (start === undefined || run.autoscalerFlags.length === 0) return [];
  // Its counters are read about once a second.
  const patience = Math.max(60, 3 * tuning.flags.seconds("scan-interval")) + 2 * run.speed;
  return [...loopSamples, { at: now, loops: 1, seconds: 0 }].flatMap(({ at: to, loops, seconds }, index) => {
    const from = loopSamples[index - 1]?.at ?? start;
    const awaySeconds = troubles
      .askedRestartsIn({ from, to })
      .reduce((sum, { since, at }) => sum + at - since, 0);
    const isSilent = to - from - awaySeconds - seconds * run.speed > loops * patience;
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
  const seen = history.stalls.map(({ program, since, at }) => ({ program, from: since, to: at }));
  const long = joined([...seen, ...silences(history)]).filter(({ from, to }) => to - from >= harmlessSeconds);
  const pauses = long.filter(({ program }) => program === "runner");
  // While the runner stands still, every program seems to.
  const stalls = long.filter(
    (stall) =>
      !pauses.some(
        (pause) =>
          pause !== stall &&
          Math.min(pause.to, stall.to) - Math.max(pause.from, stall.from) > (stall.to - stall.from) / 2,
      ),
  );
  return (view) => {
    const earlier = stalls.filter(({ from }) => from < view.reach.to);
    if (!earlier[0]) return [];
    const seconds = earlier.reduce((sum, { from, to }) => sum + to - from, 0);
    const programs = [...new Set(earlier.map(({ program }) => program))].join(" and the ");
    const isSlight = seconds < (view.to - view.from) * harmlessShare;
    return [
      {
        note: `The ${programs} stood still for ${formatTime(seconds)}, from ${formatTime(earlier[0].from)}.`,
        advice: "Run it again, undisturbed.",
        figures: figureNames.filter((name) => !isSlight || !sums.includes(name)),
      },
    ];
  };
};
