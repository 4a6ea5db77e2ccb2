import { sources } from "../../record/events.js";
import type { History } from "../history/history.js";
import { firstWhere } from "../history/level.js";
import type { Span } from "../history/level.js";
import type { Phase } from "../history/phases.js";
import type { PodLife, Tally } from "../history/tally.js";
import { callDoubts } from "./call-doubts.js";
import { wholeNote } from "./doubt.js";
import type { Doubt } from "./doubt.js";
import { doubted, exactly, isSeen, unseen } from "./figure.js";
import type { Figure } from "./figure.js";
import { figureIn, figuresOf, figureTable, hasNeed, notReached } from "./figures.js";
import type { FigureName, FigureSet } from "./figures.js";
import {
  balancingDoubts,
  coverDoubts,
  differenceDoubts,
  modelDoubts,
  scaledClockDoubts,
} from "./model-doubts.js";
import { splitScope } from "./scope.js";
import type { Part, Scope } from "./scope.js";
import { podsSetAside, setAsideIn } from "./set-aside.js";
import type { SetAside } from "./set-aside.js";
import { blindness, endDoubts, gapDoubts } from "./gap-doubts.js";
import { lagDoubts, slowLoopDoubts, stallDoubts } from "./delay-doubts.js";
import { starvationDoubts } from "./starvation-doubts.js";
import { troubleDoubts } from "./trouble-doubts.js";
import { viewOf } from "./view.js";
import type { View } from "./view.js";

const doubters = [
  endDoubts,
  scaledClockDoubts,
  stallDoubts,
  slowLoopDoubts,
  callDoubts,
  troubleDoubts,
  modelDoubts,
  differenceDoubts,
  balancingDoubts,
  coverDoubts,
  gapDoubts,
  lagDoubts,
  starvationDoubts,
];

function measure(view: View, name: FigureName): Figure {
  const reason = sources
    .filter((source) => hasNeed(name, source))
    .map((source) => blindness(view, source))
    .find(Boolean);
  const figure = reason ? unseen(reason) : figureTable[name].compute(view);
  return typeof figure === "number" ? exactly(figure) : figure;
}

export interface Measured {
  figures: FigureSet;
  /** The weightiest comes first. A doubt that names no figure is about the decisions. */
  doubts: Doubt[];
}

/** The figures of a run, at any scope. */
export interface Survey {
  phases: Phase[];
  setAside: SetAside[];
  /** With `seconds`, the figures that accumulate cover only that much of the scope's time. */
  measure(scope: Scope, seconds?: number): Measured;
  /** Measures the run from this time on, as if that were a phase. */
  measureSince(from: number): Measured;
}

/** In a sweep, each run sets aside what the baseline did. */
export function surveyOf(history: History, entries = setAsideIn(history)): Survey {
  const setAside = podsSetAside(history, entries);
  const { run, cluster, now, measuredFrom } = history;
  const phases = history.phases.list(now);
  const phasesByName = new Map(phases.map((phase) => [phase.name, phase]));
  const byBirth = cluster.total.pods.toSorted((a, b) => a.bornAt - b.bornAt);
  const bornFrom = (time: number): number => firstWhere(byBirth, ({ bornAt }) => bornAt >= time);
  const bornIn = ({ from, to }: Span): PodLife[] =>
    byBirth.slice(bornFrom(from), to === now ? undefined : bornFrom(to));
  const askers = doubters.map((doubter) => doubter(history));

  /** Returns the view of this scope, or the reason why the run has none. */
  function viewAt(part: "phases" | Part | undefined, name: string, seconds: number): View | string {
    function cutView(tally: Tally, { from, to }: Span, pods: PodLife[], own: Phase[]): View {
      return viewOf(
        { history, tally, pods, setAside, phases: own, isPhase: part === "phases", wholeTo: to },
        { from, to: Math.min(to, from + seconds) },
      );
    }
    if (part === "phases") {
      const span = phasesByName.get(name);
      return span ? cutView(cluster.total, span, bornIn(span), [span]) : notReached;
    }
    const tally = part
      ? { workloads: cluster.byWorkload, groups: cluster.byGroup, zones: cluster.byZone }[part]?.get(name)
      : cluster.total;
    if (!tally)
      return part === "workloads" ? "none of its pods was counted; a DaemonSet's never are" : notReached;
    if (measuredFrom === undefined)
      return run.measureFrom === undefined
        ? "the run did not get through its setup"
        : `the run did not reach the step "${run.measureFrom}"`;
    // A pod that the warm-up left waiting is still the run's concern.
    const pods = tally.pods.filter(
      ({ bornAt, boundAt, endedAt }) =>
        bornAt >= measuredFrom || (boundAt ?? endedAt ?? Infinity) > measuredFrom,
    );
    return cutView(
      tally,
      { from: measuredFrom, to: now },
      pods,
      phases.filter(({ from }) => from >= measuredFrom),
    );
  }

  function measureView(view: View | string, names: FigureName[]): Measured {
    const setOf = (figureOf: (name: FigureName) => Figure): FigureSet =>
      Object.fromEntries(names.map((each) => [each, figureOf(each)]));
    if (typeof view === "string") return { figures: setOf(() => unseen(view)), doubts: [] };
    const bare = setOf((each) => measure(view, each));
    const doubts = askers
      .flatMap((ask) => ask(view))
      .map((doubt) => ({
        ...doubt,
        figures: doubt.figures.filter((each) => isSeen(figureIn(bare, each))),
      }));
    const notesOn = (each: FigureName): string[] =>
      doubts.filter(({ figures }) => figures.includes(each)).map(wholeNote);
    return { figures: setOf((each) => doubted(figureIn(bare, each), notesOn(each))), doubts };
  }

  return {
    phases,
    setAside: entries,
    measure(scope, seconds = Infinity) {
      const [part, name = ""] = scope ? splitScope(scope) : [];
      return measureView(viewAt(part, name, seconds), figuresOf(part === "phases" ? undefined : part));
    },
    measureSince(from) {
      const span = { from, to: now };
      const given = {
        history,
        tally: cluster.total,
        pods: bornIn(span),
        setAside,
        phases: [],
        isPhase: true,
        wholeTo: now,
      };
      return measureView(viewOf(given, span), figuresOf(undefined));
    },
  };
}
