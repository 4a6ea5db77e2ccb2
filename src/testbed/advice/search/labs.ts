import { digestOf } from "../../../base/digest.js";
import type { Progress } from "../../../base/progress.js";
import { compareText } from "../../../base/order.js";
import { formatPercent, plural } from "../../../base/wording.js";
import type { Fields } from "../../../base/yaml.js";
import { assess } from "./assess.js";
import type { Judging } from "./assess.js";
import type { Assessment } from "./assessment.js";
import type { Rounds } from "./rounds.js";
import type { Findings } from "./findings.js";
import type { ChangeSet, Labs, Round, Tried } from "./round.js";
import type { Timekeeper } from "./timekeeper.js";
import type { Trials } from "./trials.js";

const inOrder = (set: ChangeSet): ChangeSet => set.toSorted((a, b) => compareText(a.id, b.id));

const labelOf = (set: ChangeSet): string =>
  inOrder(set)
    .map(({ id }) => id)
    .join(" + ");

/** The same set gives the same scenario, whatever its order, so that its runs can be used again. */
const settingsOf = (set: ChangeSet): Fields =>
  Object.fromEntries(inOrder(set).flatMap(({ settings }) => Object.entries(settings)));

export interface LabsParts extends Judging {
  trials: Trials;
  rounds: Rounds;
  timekeeper: Timekeeper;
  findings: Findings;
  progress: Progress;
}

/** Returns labs that perform each round as a sweep. */
export function createLabs(parts: LabsParts): Labs {
  const { trials, rounds, timekeeper, findings, progress } = parts;
  const made = new Set<string>();
  const runsOf = ({ trial, sets, seeds }: Omit<Round, "purpose">): Set<string> =>
    new Set([[], ...sets].flatMap((set) => seeds.map((seed) => `${trial} ${seed} ${labelOf(set)}`)));
  const newRunsOf = (round: Omit<Round, "purpose">): number =>
    [...runsOf(round)].filter((run) => !made.has(run)).length;

  async function perform(round: Round): Promise<Tried[]> {
    const { purpose, sets, seeds } = round;
    const trial = trials[round.trial];
    const variants = Object.fromEntries(
      sets.filter(({ length }) => length > 0).map((set) => [labelOf(set), settingsOf(set)]),
    );
    const labels = Object.keys(variants);
    const unchanged: Assessment = {
      seeds: seeds.length,
      saving: 0,
      objections: [],
      differences: {},
      thresholds: [],
    };
    if (labels.length === 0) return sets.map((set) => ({ set, assessment: unchanged }));
    const { best } = findings;
    progress(
      `round ${rounds.records.length + 1}, ${purpose}: ${plural(labels.length, "variant")} by ${plural(seeds.length, "seed")}.` +
        (best
          ? ` Best so far, unconfirmed: ${formatPercent(best.assessment.saving)} less with ${labelOf(best.set)}`
          : ""),
    );
    const startedMs = performance.now();
    const { sweep, directory, made: count } = await rounds.perform(purpose, trial, variants, seeds);
    const tried: Tried[] = [];
    for (const set of sets) {
      const variant = labels.indexOf(labelOf(set)) + 1;
      tried.push({
        set,
        assessment: variant === 0 ? unchanged : await assess(sweep, variant, directory, trial, parts),
      });
    }
    timekeeper.add((performance.now() - startedMs) / 1000, count * trial.weight);
    for (const run of runsOf(round)) made.add(run);
    return tried;
  }
  return {
    perform,
    timeFor: (round) => newRunsOf(round) * trials[round.trial].weight,
    timeLeft: () => timekeeper.timeLeft(digestOf([...made])),
  };
}
