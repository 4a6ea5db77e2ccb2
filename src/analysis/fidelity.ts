import { figureNames, figureTable } from "./figures.js";
import type { FigureName, Figures } from "./figures.js";
import type { History } from "./history.js";
import type { Result } from "./result-schema.js";

export interface Doubt {
  note: string;
  figures: FigureName[];
}

function gapDoubts({ gaps, run, now }: History): Doubt[] {
  // A watch that is back within a second has delayed nothing that matters.
  const long = gaps.filter(({ from, to }) => to === Infinity || to - from > run.speed);
  return [...new Set(long.map(({ source }) => source))].map((source) => {
    const own = long.filter((gap) => gap.source === source);
    const seconds = own.reduce((sum, { from, to }) => sum + Math.min(to, now) - from, 0);
    const what = {
      nodes: "nodes",
      pods: "pods",
      events: "Events",
      provider: "provider's metrics",
      autoscaler: "autoscaler's metrics",
      log: "autoscaler's log",
    }[source];
    const effect =
      source === "events" || source === "log"
        ? "Decisions may be missing."
        : "What changed meanwhile was seen late, or not at all.";
    // A counter makes up for a missed sample, and one that never came back leaves its figures null.
    const isWatch = source === "nodes" || source === "pods";
    return {
      note: `The run could not read the ${what} for ${Math.round(seconds)} s, from ${Math.round(own[0]?.from ?? 0)} s (${own[0]?.reason}). ${effect}`,
      figures: isWatch ? figureNames.filter((name) => figureTable[name].needs.includes(source)) : [],
    };
  });
}

/** Which of `figures` may be wrong, and why. */
export function fidelityOf(history: History, figures: Partial<Figures>): Result["fidelity"] {
  const doubts = gapDoubts(history);
  const doubted = figureNames.filter(
    (name) => typeof figures[name] === "number" && doubts.some((doubt) => doubt.figures.includes(name)),
  );
  return { trusted: doubted.length === 0, notes: doubts.map(({ note }) => note), figures: doubted };
}
