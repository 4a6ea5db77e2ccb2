import { formatPercent, hoursPerMonth, plural } from "../../base/wording.js";
import { figuresShownIn } from "../judge/figures/figures.js";
import { seedsForEvidence } from "../judge/gate/estimate.js";
import type { Advice, AdvisedChange, RejectedChange, Saving } from "./advice.js";
import type { Evidence } from "./evidence/evidence.js";
import type { Proposal } from "./proposals/proposal.js";
import { describeObjections, intervalOf } from "./search/assessment.js";
import type { Assessment } from "./search/assessment.js";
import type { Confirmation } from "./search/confirm.js";
import { isGoal } from "./search/limits.js";
import { leastSaving, mayPay } from "./search/findings.js";
import type { Findings, Rejection } from "./search/findings.js";
import type { Tried } from "./search/round.js";
import type { Trials } from "./search/trials.js";

/** All that a search has learnt, however far it got. */
export interface Knowledge {
  evidence: Evidence;
  trials: Trials;
  findings: Findings;
  confirmation: Confirmation;
  /** Why the search stopped before its end. */
  stop?: string;
  floorAfter?: number;
}

type Verdict = Pick<Advice, "outcome" | "reason">;

/** Returns what the fresh seeds say of the winner. */
function verdictOn({ assessment }: Tried, stress: Assessment | undefined, hasGuesses: boolean): Verdict {
  const unknown = describeObjections(assessment) || (stress && describeObjections(stress));
  const { seeds, thresholds, objections } = assessment;
  const luck = objections.some(({ mayBeLuck }) => mayBeLuck) ? " These runs cannot tell that from luck." : "";
  const isKnown = objections.every(({ isUnknown }) => !isUnknown);
  if (unknown && (mayPay(assessment) || !isKnown))
    return { outcome: "inconclusive", reason: `The best set of changes ${unknown}.${luck}` };
  const [low = 0] = intervalOf(assessment) ?? [];
  if (!mayPay(assessment))
    return {
      outcome: "none",
      reason: `On fresh seeds, the best of the search saved less than ${formatPercent(leastSaving)}.`,
    };
  const more = seeds < seedsForEvidence ? " A larger --budget gives more seeds." : "";
  if (low <= 0)
    return {
      outcome: "inconclusive",
      reason: `After ${plural(seeds, "fresh seed")}, the runs cannot tell whether the best set of changes saves money.${more}`,
    };
  if (hasGuesses && thresholds.some((each) => isGoal(each) && !each.trusted))
    return {
      outcome: "inconclusive",
      reason: "Other prices than the guessed ones could undo the saving. Correct prices.csv.",
    };
  const open = thresholds.find((each) => !isGoal(each) && each.verdict !== "met");
  return open
    ? {
        outcome: "inconclusive",
        reason: `The runs do not decide the limit "${open.label}": ${open.detail.replace(/\.$/, "")}.${more}`,
      }
    : { outcome: "found" };
}

function verdictOf({ confirmation: { load, stress }, findings, stop, evidence }: Knowledge): Verdict {
  const verdict = load ? verdictOn(load, stress, "cost" in evidence.result.guessed) : undefined;
  if (verdict && verdict.outcome !== "none") return verdict;
  if (stop) return { outcome: "inconclusive", reason: stop };
  const open = findings.openCount;
  if (open > 0)
    return {
      outcome: "inconclusive",
      reason: `No saving was found, but ${plural(open, "change")} could not be ruled out.`,
    };
  const reason =
    findings.alone.size > 0
      ? "No change that was tried saves money within the limits."
      : "The baseline shows nothing that an allowed change could save.";
  return verdict ?? { outcome: "none", reason };
}

/** The measured time stands for a month if it is a whole cycle, or if its saving is still there once the cluster has settled. */
function standsForMonth({ differences }: Assessment): boolean {
  const { cycleCostPerHour, settledCostPerHour: settled, costPerHour: measured } = differences;
  return Boolean(cycleCostPerHour) || (settled?.mean ?? 0) < 0.95 * (measured?.mean ?? 0);
}

function changesOf(
  { set, assessment }: Tried,
  steps: Assessment[] | undefined,
  savingOf: (share: number) => Saving,
): AdvisedChange[] {
  const ladder = steps?.every(({ objections }) => objections.every(({ isUnknown }) => !isUnknown))
    ? steps
    : [];
  // The steps have fewer seeds than the total, so they only say how it is shared out, and not if theirs is far from it.
  const scale = assessment.saving / (ladder.at(-1)?.saving ?? 0);
  const isShared =
    scale >= 0.5 && scale <= 2 && ladder.every(({ saving }) => scale * saving <= 1.1 * assessment.saving);
  return set.map(({ id, kind, title, evidence, who, remark, settings, handover }, index) => {
    const [before, after] = [ladder[index - 1], ladder[index]];
    const price = (["waitPerNewPod", "evictions", "warmUpEvictions"] as const).flatMap((name) => {
      const rise = after?.differences[name]?.mean;
      return rise === undefined ? [] : [[name, rise - (before?.differences[name]?.mean ?? 0)] as const];
    });
    const saving = after && isShared ? savingOf(scale * (after.saving - (before?.saving ?? 0))) : null;
    return {
      id,
      kind,
      title,
      evidence,
      who,
      remark,
      saving,
      price: Object.fromEntries(price),
      settings,
      handover,
    };
  });
}

const rejectedOf = ([{ id, kind, title, evidence }, { reason, saving, isOpen = false }]: [
  Proposal,
  Rejection,
]): RejectedChange => ({
  id,
  kind,
  title,
  evidence,
  reason,
  searchSaving: saving ?? null,
  isOpen,
});

function todayOf({ result, costPerHour, floorPerHour }: Evidence): NonNullable<Advice["today"]> {
  const { figures, spending, groups, guessed } = result;
  const shareOf = (cost: number | null | undefined): number => (cost ?? 0) / (figures.cost ?? 0) || 0;
  return {
    costPerHour,
    floorPerHour,
    floorAfterPerHour: null,
    isMonthly: figures.cycleCostPerHour !== null,
    isGuessed: "cost" in guessed,
    modelError: figures.nodeHoursError,
    spending: spending.map(({ use, cost }) => ({ use, share: shareOf(cost) })),
    groups: Object.entries(groups)
      .map(([group, { cost }]) => ({ group, share: shareOf(cost) }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share),
  };
}

function notesOf({ trials, confirmation, findings, evidence }: Knowledge, { assessment }: Tried): string[] {
  const { scenario } = evidence;
  const hasGoal = [...scenario.thresholds, ...scenario.relativeThresholds].some(isGoal);
  const untried = findings.openCount;
  return [
    trials.unseenSeconds === 0 &&
      "The load lasts under 15 minutes, so no part of it was kept from the search. Import the cluster with its history.",
    confirmation.hasSeenAll &&
      "A change was dropped for what the whole load showed, so the search has seen all of that load.",
    assessment.seeds < seedsForEvidence &&
      `${plural(assessment.seeds, "seed")} can miss trouble that strikes only some runs. A larger --budget gives up to ${seedsForEvidence}.`,
    untried > 0 && `${plural(untried, "change")} could not be ruled out, so there may be more to save.`,
    ...assessment.thresholds
      .filter((each) => hasGoal && isGoal(each) && each.verdict !== "met")
      .map(({ label, detail }) => `The goal "${label}" is not reached: ${detail.replace(/\.$/, "")}.`),
  ].filter((note) => typeof note === "string");
}

/** The advice, but for what only the search's caller knows. */
type Conclusion = Omit<Advice, "version" | "name" | "files" | "rounds" | "runs">;

/** Returns a conclusion that names no change. */
export const withoutChanges = (verdict: Verdict): Conclusion => ({
  ...verdict,
  saving: null,
  changes: [],
  rejected: [],
  pods: {},
  stress: null,
  today: null,
  notes: [],
});

const whyUnused = ({ load }: Confirmation): Rejection =>
  load && !mayPay(load.assessment) && load.assessment.objections.every(({ isUnknown }) => !isUnknown)
    ? { reason: "Its saving did not hold on fresh seeds." }
    : { reason: "No run has confirmed a saving.", isOpen: true };

export function conclude(knowledge: Knowledge): Conclusion {
  const { evidence, trials, findings, confirmation, floorAfter = null } = knowledge;
  const verdict = verdictOf(knowledge);
  const isFound = verdict.outcome === "found";
  const candidate = confirmation.load ?? findings.best;
  const best = verdict.outcome === "none" || (candidate?.assessment.saving ?? 0) <= 0 ? undefined : candidate;
  const rejected = new Map(findings.rejected);
  for (const each of candidate?.set ?? [])
    if (best) rejected.delete(each);
    else rejected.set(each, { ...whyUnused(confirmation), saving: findings.alone.get(each)?.saving });
  const common = {
    ...verdict,
    rejected: [...rejected].map(rejectedOf).sort((a, b) => (b.searchSaving ?? -1) - (a.searchSaving ?? -1)),
  };
  const today = todayOf(evidence);
  if (!best) return { ...withoutChanges(verdict), ...common, today };

  const { assessment } = best;
  const cost = assessment.differences.costPerHour;
  const costPerHour = (confirmation.load && cost?.baseline) ?? evidence.costPerHour;
  const isMonthly = confirmation.load
    ? standsForMonth(assessment)
    : evidence.result.figures.cycleCostPerHour !== null;
  const savingOf = (share: number): Saving => ({
    share,
    perHour: share * costPerHour,
    perMonth: isMonthly ? share * costPerHour * hoursPerMonth : null,
  });
  const waits = confirmation.stress?.stress;
  return {
    ...common,
    saving: {
      ...savingOf(assessment.saving),
      interval: confirmation.load ? intervalOf(assessment) : null,
      seeds: assessment.seeds,
      unseenShare: confirmation.hasSeenAll ? null : (assessment.unseenSaving ?? null),
    },
    changes: changesOf(best, confirmation.steps, savingOf),
    pods: Object.fromEntries(
      figuresShownIn("verdict").map((name) => [name, assessment.differences[name] ?? null]),
    ),
    stress: waits ? { group: trials.stockOutGroup, waits } : null,
    today: {
      ...today,
      costPerHour,
      isMonthly,
      isGuessed: today.isGuessed || cost?.isGuessed === true,
      floorAfterPerHour: floorAfter,
    },
    notes: isFound ? notesOf(knowledge, best) : [],
  };
}
