import { noticeable } from "../../judge/gate/standing.js";
import type { Proposal } from "../proposals/proposal.js";
import { intervalOf, isClean } from "./assessment.js";
import type { Assessment } from "./assessment.js";
import type { ChangeSet, Tried } from "./round.js";

/** A smaller difference in cost counts as none. */
export const leastDifference = noticeable.money;
/** Luck seldom moves the cost of one run by this much. */
export const clearDifference = 4 * leastDifference;

/** A saving below this share of the bill is not worth anyone's change. */
export const leastSaving = 2 * leastDifference;

/** Whether the saving is worth having, or the runs differ too much to rule a clear one out. */
export const mayPay = (assessment: Assessment): boolean =>
  assessment.saving >= leastSaving || (intervalOf(assessment)?.[1] ?? 0) >= clearDifference;

export interface Rejection {
  reason: string;
  /** What it saved alone, if it was tried. */
  saving?: number;
  /** The runs have not ruled it out. */
  isOpen?: boolean;
  /** The changes without which the reason might not hold. */
  beside?: ChangeSet;
}

/** What is known so far. It is kept up to date, so that an interruption loses nothing. */
export class Findings {
  /** Each proposal, as it did alone. */
  readonly alone = new Map<Proposal, Assessment>();
  /** A proposal is here while it is not among the best. */
  readonly rejected = new Map<Proposal, Rejection>();
  /** Those that broke a limit in a set, and are not tried again. */
  private readonly blamed = new Set<Proposal>();
  best: Tried | undefined;

  /** How many proposals are neither taken nor ruled out. */
  get openCount(): number {
    return [...this.rejected.values()].filter(({ isOpen }) => isOpen).length;
  }

  savingOf(proposal: Proposal): number {
    return this.alone.get(proposal)?.saving ?? 0;
  }

  /** Returns the set with what saved most alone first. */
  bySaving(set: ChangeSet): ChangeSet {
    return set.toSorted((a, b) => this.savingOf(b) - this.savingOf(a));
  }

  /** Returns whether the proposal, alone, neither harmed pods nor clearly cost more, and has not been blamed since. */
  isUsable(proposal: Proposal): boolean {
    const own = this.alone.get(proposal);
    return own !== undefined && isClean(own) && own.saving > -clearDifference && !this.blamed.has(proposal);
  }

  reject(proposal: Proposal, reason: string, scope: Pick<Rejection, "isOpen" | "beside"> = {}): void {
    this.rejected.set(proposal, { reason, saving: this.alone.get(proposal)?.saving, ...scope });
  }

  /** Returns the changes that were ruled out only beside this one. */
  ruledOutBeside(other: Proposal): Proposal[] {
    return [...this.rejected].filter(([, { beside }]) => beside?.includes(other)).map(([each]) => each);
  }

  reopen(proposals: Proposal[]): void {
    for (const [each, { reason, isOpen, beside }] of this.rejected)
      if (proposals.includes(each) && !isOpen)
        this.reject(each, `${reason} That was beside a change that is not taken.`, { isOpen: true, beside });
  }

  /** Bars a change from further sets. */
  blame(culprit: Proposal): void {
    this.blamed.add(culprit);
    this.reopen(this.ruledOutBeside(culprit));
  }

  keep(tried: Tried): ChangeSet {
    for (const each of tried.set) this.rejected.delete(each);
    this.best = tried.set.length > 0 ? tried : undefined;
    return tried.set;
  }
}
