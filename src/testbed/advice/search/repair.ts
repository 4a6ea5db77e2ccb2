import type { Proposal } from "../proposals/proposal.js";
import { describeObjections, farPast, isClean, isHarmful } from "./assessment.js";
import { leastDifference, leastSaving } from "./findings.js";
import type { Findings } from "./findings.js";
import { trySet } from "./round.js";
import type { ChangeSet, Check, Labs, Tried } from "./round.js";

/** What each part of a search works with. */
export interface SearchContext {
  proposals: Proposal[];
  labs: Labs;
  findings: Findings;
}

/** Returns what may take a culprit's slot: an option that saved alone, the next milder first, or else any milder one. */
function fallbackFor(culprit: Proposal, { proposals, findings }: SearchContext): Proposal | undefined {
  const index = proposals.indexOf(culprit);
  const milder = proposals.slice(0, index).reverse();
  const saving = [...milder, ...proposals.slice(index + 1)].filter(
    (each) => findings.savingOf(each) > leastDifference,
  );
  return [...saving, ...milder].find((each) => each.slot === culprit.slot && findings.isUsable(each));
}

/** Returns what comes in for a culprit: its fallback, and what saved alone but added nothing beside it. */
function successorsOf(culprit: Proposal, set: ChangeSet, context: SearchContext): ChangeSet {
  const { findings } = context;
  const freed = findings
    .ruledOutBeside(culprit)
    .filter((each) => findings.isUsable(each) && findings.savingOf(each) >= leastSaving)
    .filter((each) => set.every(({ slot }) => slot !== each.slot));
  const fallback = fallbackFor(culprit, context);
  return [...(fallback ? [fallback] : []), ...freed].filter(
    (each, index, all) => all.findIndex(({ slot }) => slot === each.slot) === index,
  );
}

/** Bisects a set that breaks a limit for its shortest prefix that does. The first `cleared` changes are known not to. */
async function shortestFailing(
  failed: Tried,
  cleared: number,
  look: (set: ChangeSet) => Promise<Tried>,
): Promise<Tried> {
  if (failed.set.length <= cleared + 1) return failed;
  const half = await look(failed.set.slice(0, Math.ceil((cleared + failed.set.length) / 2)));
  return isClean(half.assessment)
    ? shortestFailing(failed, half.set.length, look)
    : shortestFailing(half, cleared, look);
}

/** Returns the set without the changes that fail the check, or with others in their slots. It bisects on the `telling` seeds. */
export async function repair(
  failed: Tried,
  { check, telling = check }: { check: Check; telling?: Check },
  context: SearchContext,
): Promise<ChangeSet> {
  const { labs, findings } = context;
  const look = (set: ChangeSet): Promise<Tried> => trySet(labs, "find-harm", set, telling);
  findings.best = undefined;
  for (const each of failed.set)
    findings.reject(each, `It is in a set that ${describeObjections(failed.assessment)}.`, { isOpen: true });
  // Of changes that harm only together, the one that saves least is blamed.
  let tried = { ...failed, set: findings.bySaving(failed.set) };
  for (let cleared = 0; tried.set.length > cleared && !isClean(tried.assessment);) {
    const { set, assessment } = await shortestFailing(tried, cleared, look);
    cleared = set.length - 1;
    const culprit = set[cleared] as Proposal;
    // Seeds that were picked for showing a harm overstate it.
    const isFair =
      assessment.seeds === failed.assessment.seeds ||
      assessment.objections.some(({ excess }) => excess >= farPast);
    const isSure = isHarmful(failed.assessment) && isHarmful(assessment) && assessment.seeds > 1 && isFair;
    const subject = cleared > 0 ? "In a set with others, it" : "It";
    findings.reject(culprit, `${subject} ${describeObjections(assessment)}.`, {
      isOpen: !isSure,
      beside: set.slice(0, -1),
    });
    const successors = successorsOf(culprit, tried.set, context);
    findings.blame(culprit);
    const next = tried.set.flatMap((each) => (each === culprit ? successors : each));
    tried = await trySet(labs, "find-harm", next, next.length > 1 ? telling : check);
  }
  for (const each of tried.set)
    findings.reject(each, "It has not been tried with the others.", { isOpen: true });
  return tried.set;
}
