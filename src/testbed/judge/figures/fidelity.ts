import type { History } from "../history/history.js";
import { figureNames, figureTable } from "./figures.js";
import type { FigureName, Figures } from "./figures.js";
import { speedDoubts } from "./speed-doubts.js";
import type { Doubt } from "./speed-doubts.js";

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
export function fidelityOf(
  history: History,
  figures: Partial<Figures>,
): { trusted: boolean; notes: string[]; figures: FigureName[]; suggestedSpeed?: number } {
  const isGiven = (name: keyof Figures): boolean => typeof figures[name] === "number";
  const ofSpeed = speedDoubts(history, figures).filter((doubt) => doubt.figures.some(isGiven));
  const doubts = [...gapDoubts(history), ...ofSpeed];
  const doubted = figureNames.filter(
    (name) => isGiven(name) && doubts.some((doubt) => doubt.figures.includes(name)),
  );
  const isSlower = ({ speed = Infinity }: Doubt): boolean => speed < history.run.speed;
  return {
    trusted: doubted.length === 0,
    notes: doubts.map((doubt) => doubt.note + (isSlower(doubt) ? ` Try speed ${doubt.speed}.` : "")),
    figures: doubted,
    // The doubts come in the order of their weight.
    suggestedSpeed: doubts.find(isSlower)?.speed,
  };
}
