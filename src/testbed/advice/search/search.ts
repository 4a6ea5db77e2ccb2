import { groupBy } from "../../../base/order.js";
import { formatPercent } from "../../../base/wording.js";
import type { Proposal } from "../proposals/proposal.js";
import { describeObjections, farPast, isClean, isHarmful } from "./assessment.js";
import { clearDifference, leastDifference } from "./findings.js";
import type { Findings } from "./findings.js";
import { repair } from "./repair.js";
import type { SearchContext } from "./repair.js";
import { swapped, trySet, without } from "./round.js";
import type { ChangeSet, Labs, Tried } from "./round.js";

const outdone = "Another change of the same setting or group does as well or better.";
const addsNothing = "It adds nothing to the other changes.";

/** Returns the set, and then the set without each suspect. */
const withoutEach = (set: ChangeSet, suspects: ChangeSet): ChangeSet[] => [
  set,
  ...suspects.map((each) => without(set, each)),
];

/** Finds the set of proposals that saves most within the limits, on the part of the load that a search may see. */
export class Search implements SearchContext {
  readonly proposals: Proposal[];
  readonly labs: Labs;
  readonly findings: Findings;
  /** The time that confirming so many changes will take. */
  private readonly reserveFor: (changes: number) => number;

  constructor({ proposals, labs, findings }: SearchContext, reserveFor: (changes: number) => number) {
    this.proposals = proposals;
    this.labs = labs;
    this.findings = findings;
    this.reserveFor = reserveFor;
  }

  async run(): Promise<ChangeSet> {
    const set = await this.tune(await this.combine(this.pickIn(await this.screen())));
    return this.findings.bySaving(
      await this.prune(set, without(set, ...this.unclearIn(set)), "prune", false),
    );
  }

  /** Drops what saved little alone, and adds nothing to the set. */
  narrow(set: ChangeSet): Promise<ChangeSet> {
    return this.prune(set, this.unclearIn(set), "narrow", true);
  }

  private unclearIn(set: ChangeSet): ChangeSet {
    return set.filter((each) => this.findings.savingOf(each) < clearDifference);
  }

  /** Returns two seeds if that leaves time for a confirmation that fails at first, or else one, or none. */
  private async seedsFor(sets: ChangeSet[]): Promise<number[]> {
    const reserve = this.reserveFor(Math.max(0, ...sets.map(({ length }) => length)));
    const left = (await this.labs.timeLeft()) - reserve;
    const fits = (seeds: number[], time: number): boolean =>
      this.labs.timeFor({ trial: "search", sets, seeds }) <= Math.max(0, time);
    // Later rounds need their share, and starting over takes less than confirming does.
    return fits([1, 2], Math.min(0.6 * left, left - 0.7 * reserve)) ? [1, 2] : fits([1], left) ? [1] : [];
  }

  private perform(purpose: string, sets: ChangeSet[], seeds: number[]): Promise<Tried[]> {
    return this.labs.perform({ purpose, trial: "search", sets, seeds: seeds.length > 0 ? seeds : [1] });
  }

  /** Tries each proposal alone, the most promising of each slot first. Returns those that did no harm. */
  private async screen(): Promise<Proposal[]> {
    const { labs, proposals, findings } = this;
    const ranked = rankedByPromise(proposals);
    const each = labs.timeFor({ trial: "search", sets: [ranked], seeds: [1] }) / 2;
    // Combining takes about half as many runs again.
    const affordable = Math.floor((((await labs.timeLeft()) - this.reserveFor(4)) / each - 4) / 1.5);
    const chosen = ranked.slice(0, Math.min(Math.max(affordable, 3), 90));
    for (const proposal of ranked)
      this.findings.reject(proposal, "There was no time to try it.", { isOpen: true });
    const alone = (some: Proposal[]): ChangeSet[] => some.map((proposal) => [proposal]);
    for (const tried of await this.perform("screen", alone(chosen), [1])) this.noteAlone(tried);
    // One run can break a limit by luck, which must not cost a saving.
    const doubtful = chosen.filter((proposal) => {
      const { saving = 0, objections = [] } = findings.alone.get(proposal) ?? {};
      return (
        saving > -clearDifference &&
        objections.length > 0 &&
        objections.every(({ excess, isUnknown }) => !isUnknown && excess < farPast)
      );
    });
    for (const each of doubtful)
      findings.reject(each, `${findings.rejected.get(each)?.reason} That was one run, and may be luck.`, {
        isOpen: true,
      });
    const second = { trial: "search" as const, sets: alone(doubtful), seeds: [1, 2] };
    // Most of the time must be left for combining.
    if (doubtful.length > 0 && labs.timeFor(second) <= 0.4 * ((await labs.timeLeft()) - this.reserveFor(4)))
      for (const tried of await this.perform("second-look", alone(doubtful), [1, 2])) this.noteAlone(tried);
    return proposals.filter((proposal) => findings.isUsable(proposal));
  }

  private noteAlone(tried: Tried): void {
    const { findings } = this;
    const {
      assessment,
      set: [proposal],
    } = tried as Tried & { set: [Proposal] };
    const { saving, objections } = assessment;
    findings.alone.set(proposal, assessment);
    if (findings.isUsable(proposal)) {
      findings.reject(proposal, "It has not been tried with the others.", { isOpen: true });
      if (saving > (findings.best?.assessment.saving ?? leastDifference)) findings.best = tried;
      return;
    }
    const mayStillPay = objections.some(({ isUnknown }) => isUnknown) || saving > -clearDifference;
    const reason = `It ${describeObjections(assessment) || `costs ${formatPercent(saving)} more`}.`;
    findings.reject(proposal, reason, { isOpen: mayStillPay && !isHarmful(assessment) });
  }

  /** Takes from each slot the mildest of the best. If they save little alone, the boldest shows best what it can do with others. */
  private pickIn(usable: Proposal[]): Proposal[] {
    return [...groupBy(usable, ({ slot }) => slot).values()].flatMap((options) => {
      const most = Math.max(...options.map((each) => this.findings.savingOf(each)));
      const best =
        most < leastDifference
          ? options
          : options.filter((each) => this.findings.savingOf(each) > most - leastDifference);
      const pick = best.at(most < clearDifference ? -1 : 0) as Proposal;
      for (const other of without(options, pick))
        this.findings.reject(other, outdone, {
          beside: this.findings.savingOf(other) > leastDifference ? [pick] : [],
        });
      return pick;
    });
  }

  /** Returns the set with another kind of change in each slot whose pick saved little alone, where it has one. */
  private withOtherKinds(picks: ChangeSet): ChangeSet {
    return this.unclearIn(picks)
      .flatMap(
        ({ slot, kind }) =>
          this.proposals.findLast(
            (each) => each.slot === slot && each.kind !== kind && this.findings.isUsable(each),
          ) ?? [],
      )
      .reduce(swapped, picks);
  }

  /** Some changes pay only together, so those that saved little alone stay in until they are shown to add nothing. */
  private async combine(picks: ChangeSet): Promise<ChangeSet> {
    if (picks.length === 0) return [];
    const { findings } = this;
    const sets = [picks, this.withOtherKinds(picks), without(picks, ...this.unclearIn(picks))];
    const seeds = await this.seedsFor(sets);
    const [first, second, winners] = (await this.perform("combine", sets, seeds)) as [Tried, Tried, Tried];
    const beats = ({ assessment }: Tried, other: Tried): boolean =>
      !isClean(other.assessment) || assessment.saving >= other.assessment.saving + leastDifference;
    const isSecondBetter = second.assessment.saving >= first.assessment.saving + leastDifference;
    const all = isClean(second.assessment) && isSecondBetter ? second : first;
    for (const each of without(picks, ...all.set))
      findings.reject(each, outdone, { beside: without(all.set, ...picks) });
    const unclear = this.unclearIn(all.set);
    const onlyWinners = (isOpen: boolean): ChangeSet => {
      for (const each of unclear) findings.reject(each, addsNothing, { isOpen, beside: winners.set });
      return findings.keep(winners);
    };
    const isKnown = isClean(all.assessment) || isHarmful(all.assessment);
    // One that costs more could hide what the others save together.
    const mayGoAtOnce = unclear.every((each) => findings.savingOf(each) > -leastDifference);
    if (isKnown && mayGoAtOnce && !beats(all, winners)) return onlyWinners(false);
    if (isClean(all.assessment)) {
      const isUnsorted = (await this.seedsFor(withoutEach(all.set, unclear))).length === 0;
      const set = await this.narrow(findings.keep(all));
      return beats(findings.best ?? all, winners) ? set : onlyWinners(isUnsorted);
    }
    const check = { trial: "search" as const, seeds: seeds.length > 0 ? seeds : [1] };
    const repaired = await trySet(this.labs, "combine", await repair(all, { check }, this), check);
    const best = isClean(second.assessment) && beats(second, repaired) ? second : repaired;
    for (const each of without(repaired.set, ...best.set))
      findings.reject(each, outdone, { beside: best.set });
    return this.narrow(findings.keep(best));
  }

  /** Drops the suspects that add nothing. Two that do the same thing each seem idle, so some may have to come back. */
  private async prune(
    set: ChangeSet,
    suspects: ChangeSet,
    purpose: string,
    isNeeded: boolean,
  ): Promise<ChangeSet> {
    const sets = withoutEach(set, suspects);
    const seeds = suspects.length > 0 && set.length > 1 ? await this.seedsFor(sets) : [];
    // What was clear alone is not dropped on the word of one run.
    if (seeds.length < (isNeeded ? 1 : 2)) return set;
    const [whole, ...lacking] = (await this.perform(purpose, sets, seeds)) as [Tried, ...Tried[]];
    const isAsGood = ({ assessment }: Tried): boolean =>
      isClean(assessment) && assessment.saving > whole.assessment.saving - leastDifference;
    const idle = lacking
      .filter(isAsGood)
      .sort((a, b) => b.assessment.saving - a.assessment.saving)
      .flatMap((each) => without(set, ...each.set));
    for (let count = idle.length; count > 0; count = Math.floor(count / 2)) {
      const [lean] = await this.perform(purpose, [without(set, ...idle.slice(0, count))], seeds);
      if (!lean || !isAsGood(lean)) continue;
      for (const each of without(set, ...lean.set))
        this.findings.reject(each, addsNothing, { beside: lean.set });
      return this.prune(this.findings.keep(lean), idle.slice(count), purpose, isNeeded);
    }
    return set;
  }

  /** Tries the other values of each slot beside the rest of the set. */
  private async tune(set: ChangeSet): Promise<ChangeSet> {
    const others = this.proposals.filter(
      (each) =>
        this.findings.isUsable(each) && !set.includes(each) && set.some(({ slot }) => slot === each.slot),
    );
    const sets = [set, ...others.map((each) => swapped(set, each))];
    const seeds = others.length > 0 && set.length > 1 ? await this.seedsFor(sets) : [];
    if (seeds.length === 0) return set;
    const [whole, ...tried] = (await this.perform("tune", sets, seeds)) as [Tried, ...Tried[]];
    const savingWith = new Map(others.map((each, index) => [each, tried[index]?.assessment]));
    const tuned = set.map((own) => {
      const options = this.proposals.flatMap((proposal) => {
        const assessment = proposal === own ? whole.assessment : savingWith.get(proposal);
        return proposal.slot === own.slot && assessment && isClean(assessment)
          ? { proposal, saving: assessment.saving }
          : [];
      });
      const most = Math.max(...options.map(({ saving }) => saving));
      return options.find(({ saving }) => saving > most - leastDifference)?.proposal ?? own;
    });
    const [best] = await this.perform("tune", [tuned], seeds);
    if (
      !best ||
      !isClean(best.assessment) ||
      best.assessment.saving < whole.assessment.saving - leastDifference
    )
      return set;
    for (const each of without(set, ...tuned))
      this.findings.reject(each, outdone, { beside: tuned.filter(({ slot }) => slot === each.slot) });
    return this.findings.keep(best);
  }
}

/** Returns the proposals in the order in which they are tried: the best of each slot on paper, and then the others. */
export function rankedByPromise(proposals: Proposal[]): Proposal[] {
  const byWorth = proposals.toSorted((a, b) => b.worth - a.worth);
  const firsts = [...groupBy(byWorth, ({ slot }) => slot).values()].map(([first]) => first);
  return [...firsts, ...without(byWorth, ...firsts)];
}
