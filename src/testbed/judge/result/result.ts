import { fidelityOf } from "../figures/fidelity.js";
import { figuresOf, measure } from "../figures/figures.js";
import type { FigureName, Figures, Part } from "../figures/figures.js";
import { Unseen, viewOf } from "../figures/view.js";
import type { View } from "../figures/view.js";
import { isWithin } from "../gate/bounds.js";
import type { History } from "../history/history.js";
import { firstWhere } from "../history/level.js";
import type { Span } from "../history/level.js";
import type { Tally } from "../history/tally.js";
import { narrate } from "./narrative.js";
import { figuresAt, pathOf } from "./result-schema.js";
import type { Result, Threshold } from "./result-schema.js";
import { faultsOf, timelineOf } from "./timeline.js";

/** A name that comes again, as in a repeat, gets "#2" and so on. */
function phasesOf({ steps, now }: History): (Span & { name: string })[] {
  const starts = steps.filter(({ startsPhase }) => startsPhase);
  const uses = new Map<string, number>();
  return starts.map(({ at, title, name = title }, index) => {
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return { name: use > 1 ? `${name}#${use}` : name, from: at, to: starts[index + 1]?.at ?? now };
  });
}

function stepsOf({ steps, now, hasEnded }: History): Result["steps"] {
  const cutShort = "the log ends here: the run was killed, or its disk was full";
  const list: Result["steps"] = steps.map(({ title, at, endedAt = now, error }) => ({
    title,
    at,
    seconds: endedAt - at,
    error,
  }));
  if (hasEnded) return list;
  const last = list.pop() ?? { title: "start", at: 0, seconds: 0 };
  return [...list, { ...last, error: last.error ?? cutShort }];
}

/** The whole of result.json, from the log alone. */
export function resultOf(history: History): Result {
  const { run, census, now } = history;
  const unmeasured: Record<string, string> = {};
  function figuresIn(view: View | Unseen, scope?: string, part?: Part): Figures {
    const entries = figuresOf(part).map((name) => {
      const value = view instanceof Unseen ? view : measure(view, name);
      if (value instanceof Unseen) unmeasured[pathOf(scope, name)] = value.reason;
      return [name, value instanceof Unseen ? null : value];
    });
    return Object.fromEntries(entries) as Figures;
  }

  const from =
    run.measureFrom === undefined ? 0 : history.steps.find(({ name }) => name === run.measureFrom)?.at;
  const measured = (tally: Tally): View | Unseen => {
    if (from === undefined) return new Unseen(`the run did not reach the step "${run.measureFrom}"`);
    // A pod that the warm-up left waiting is still the run's concern.
    const pods = tally.pods.filter(
      ({ bornAt, boundAt, endedAt }) => bornAt >= from || (boundAt ?? endedAt ?? Infinity) > from,
    );
    return viewOf(history, tally, { from, to: now }, pods);
  };
  const byName = (part: Part, tallies: Map<string, Tally>): Result["groups"] =>
    Object.fromEntries(
      [...tallies].map(([name, tally]) => [name, figuresIn(measured(tally), `${part}.${name}`, part)]),
    );
  const byBirth = census.total.pods.toSorted((a, b) => a.bornAt - b.bornAt);
  const bornFrom = (time: number): number => firstWhere(byBirth, ({ bornAt }) => bornAt >= time);
  const parts = {
    figures: figuresIn(measured(census.total)),
    phases: phasesOf(history).map(({ name, ...span }) => {
      const pods = byBirth.slice(bornFrom(span.from), span.to === now ? undefined : bornFrom(span.to));
      return {
        name,
        start: span.from,
        end: span.to,
        figures: figuresIn(viewOf(history, census.total, span, pods), `phases.${name}`),
      };
    }),
    workloads: byName("workloads", census.byWorkload),
    groups: byName("groups", census.byGroup),
  };

  const thresholds = run.thresholds.flatMap(({ scope: written, ...threshold }) => {
    const repeats = parts.phases
      .map(({ name }) => `phases.${name}`)
      .filter((scope) => scope.replace(/#\d+$/, "") === written);
    return (repeats.length > 0 ? repeats : [written]).map((scope): Threshold => {
      const figure = threshold.figure as FigureName;
      const value = figuresAt(parts, scope)?.[figure] ?? null;
      if (value === null) unmeasured[pathOf(scope, figure)] ??= "the run did not get that far";
      const trusted = !fidelityOf(history, figuresAt(parts, scope) ?? {}).figures.includes(figure);
      return { scope, ...threshold, figure, met: isWithin(value, threshold), value, trusted };
    });
  });
  const steps = stepsOf(history);
  const result: Result = {
    version: 1,
    name: run.name,
    startedAt: run.startedAt,
    outcome: steps.some(({ error }) => error)
      ? "failed"
      : thresholds.every(({ met }) => met)
        ? "passed"
        : "missed",
    summary: [],
    seed: run.seed,
    speed: run.speed,
    versions: run.versions,
    autoscalerFlags: run.autoscalerFlags,
    settings: run.settings,
    steps,
    ...parts,
    unmeasured,
    fidelity: fidelityOf(history, parts.figures),
    thresholds,
    faults: faultsOf(history),
    decisions: history.decisions.list(),
    timeline: timelineOf(history),
  };
  return { ...result, summary: narrate(result) };
}
