import { formatTime } from "../../../base/wording.js";
import { sources } from "../../record/events.js";
import type { Source } from "../../record/events.js";
import type { Gap } from "../history/mishaps.js";
import type { Doubt, Doubter } from "./doubt.js";
import { figureNames, hasNeed } from "./figures.js";
import type { FigureName } from "./figures.js";
import type { View } from "./view.js";

const sourceNames: Record<Source, string> = {
  nodes: "nodes",
  pods: "pods",
  workloads: "workloads",
  events: "Events",
  provider: "provider's metrics",
  autoscaler: "autoscaler's metrics",
  log: "autoscaler's log",
};

/** Returns why the run cannot know what `source` would have told it about the view. */
export function blindness({ history, from, to }: View, source: Source): string | undefined {
  const isSampled = source === "provider" || source === "autoscaler";
  const gap = history.mishaps.gaps.find(
    (each) => each.source === source && each.from <= to && each.to === Infinity,
  );
  if (gap) return `the ${source}${isSampled ? "'s metrics" : ""} could not be read: ${gap.reason}`;
  if (!isSampled) return undefined;
  const first = history.metrics.firstSampleAt[source];
  if (first === undefined)
    return source === "autoscaler" && !history.run.hasAutoscaler
      ? "no autoscaler ran"
      : `the ${source}'s metrics were not read`;
  return first > from ? `the ${source}'s metrics were first read at ${formatTime(first)}` : undefined;
}

/** Objects' timestamps are in whole seconds, so a shorter gap loses nothing. */
const harmlessSeconds = 1;

/** What was missed comes in the moments after a gap, so those moments are part of the gap. */
function touches({ source, from, to }: Gap, view: View): boolean {
  const covers = (first: number, last: number): boolean => from <= last && first <= to + 1;
  // A counter makes up for a missed sample, but may put its growth on the wrong side of an edge.
  return source === "provider" || source === "autoscaler"
    ? covers(view.from, view.from) || covers(view.to, view.to)
    : covers(view.reach.from, view.reach.to);
}

/** A figure is in doubt if the run could not read a source that it needs. */
export const gapDoubts: Doubter = ({ mishaps, now }) => {
  const long = mishaps.gaps.filter(({ from, to }) => to - from > harmlessSeconds);
  function doubtOf(source: Source, own: Gap[], effect: string, figures: FigureName[]): Doubt[] {
    if (!own[0]) return [];
    const seconds = own.reduce((sum, { from, to }) => sum + Math.min(to, now) - from, 0);
    const note = `The run could not read the ${sourceNames[source]} for ${formatTime(seconds)}, from ${formatTime(own[0].from)} (${own[0].reason}). ${effect}`;
    return [{ note, figures, advice: "Mend that, and run it again." }];
  }
  return (view) =>
    sources.flatMap((source) => {
      const own = long.filter((gap) => gap.source === source);
      const touching = own.filter((gap) => touches(gap, view));
      const needing = figureNames.filter((name) => hasNeed(name, source));
      // A later sample would have made up for the missed ones.
      if (source === "autoscaler" && touching.some(({ to }) => to === Infinity))
        return doubtOf(source, touching, "Whether its loops failed is not known.", figureNames);
      if (touching.length > 0)
        return doubtOf(
          source,
          touching,
          needing.length > 0
            ? "What changed meanwhile was seen late, or not at all."
            : "Decisions may be missing.",
          needing,
        );
      const needingPast = needing.filter((name) => hasNeed(name, "past"));
      const earlier = needingPast.length > 0 ? own.filter(({ from }) => from < view.from) : [];
      return doubtOf(source, earlier, "A later pod may replace one whose loss was missed.", needingPast);
    });
};

/** A run that stopped early, or whose log is not whole, has not seen what its figures are said to be about. */
export const endDoubts: Doubter = ({ steps, log: { damage }, now }) => {
  const failed = steps.find(({ error }) => error);
  return ({ reach }) => {
    const problem =
      damage ??
      (failed && reach.to >= failed.at && `the run stopped at ${formatTime(now)}, as a step failed`);
    const advice = damage ? "Run it again." : "Mend the step, and run it again.";
    return problem ? [{ note: `The figures are incomplete: ${problem}.`, advice, figures: figureNames }] : [];
  };
};
