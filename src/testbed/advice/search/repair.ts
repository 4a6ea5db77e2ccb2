import { sumOf } from "../../../base/sum.js";
import type { Proposal } from "../proposals/proposal.js";
import { describeObjections, isClean, isHarmful } from "./assessment.js";
import type { Findings } from "./findings.js";
import { swapped, without } from "./round.js";
import type { ChangeSet, Labs, Round, Tried } from "./round.js";

/** What each part of a search works with. */
export interface SearchContext {
  proposals: Proposal[];
  labs: Labs;
  findings: Findings;
}

const harmOf = ({ assessment }: Tried): number => sumOf(assessment.objections, ({ excess }) => excess);

/** Returns the next milder value of the proposal's slot that did no harm alone, if there is one. */
const milderThan = (own: Proposal, { proposals, findings }: SearchContext): Proposal[] =>
  proposals
    .slice(0, proposals.indexOf(own))
    .filter((each) => each.slot === own.slot && findings.isUsable(each))
    .slice(-1);

function blame(culprit: Proposal, { assessment, set }: Tried, findings: Findings): void {
  const subject = set.length > 1 ? "With the other changes, it" : "It";
  findings.reject(culprit, `${subject} ${describeObjections(assessment)}.`, !isHarmful(assessment));
}

/** Blames the changes that break a limit, and returns for each what takes its place, if anything does. */
async function replacementsIn(
  failed: Tried,
  look: (sets: ChangeSet[]) => Promise<Tried[]>,
  context: SearchContext,
): Promise<Map<Proposal, Proposal[]>> {
  const { set } = failed;
  const milder = set.flatMap((own) => milderThan(own, context));
  const near = await look([
    ...set.map((each) => without(set, each)),
    ...milder.map((each) => swapped(set, each)),
  ]);
  const [best = failed] = near.sort(
    (a, b) => harmOf(a) - harmOf(b) || b.assessment.saving - a.assessment.saving,
  );
  // Where no one change is the cause, two may each be enough.
  const alone = isClean(best.assessment) ? [] : await look(set.map((each) => [each]));
  const harmful = alone.filter(({ assessment }) => isHarmful(assessment));
  const replacements = new Map<Proposal, Proposal[]>();
  for (const tried of harmful)
    for (const culprit of tried.set) {
      blame(culprit, tried, context.findings);
      replacements.set(culprit, milderThan(culprit, context));
    }
  if (harmful.length > 0) return replacements;

  // A slot is given up only once its mildest value has failed too.
  function standInFor(next: Proposal): Proposal[] {
    if (best.set.includes(next)) return [next];
    const isBeaten = near.some((each) => each.set.includes(next) && isClean(each.assessment));
    return isBeaten ? [] : milderThan(next, context);
  }
  for (const culprit of without(set, ...best.set)) {
    blame(culprit, failed, context.findings);
    replacements.set(culprit, milderThan(culprit, context).flatMap(standInFor));
  }
  return replacements;
}

/** Takes out of a set the changes that broke a limit on these seeds, or makes them milder. What is left may still do harm. */
export async function repair(
  failed: Tried,
  { trial, seeds }: Pick<Round, "trial" | "seeds">,
  context: SearchContext,
): Promise<ChangeSet> {
  const { labs, findings } = context;
  findings.best = undefined;
  for (const each of failed.set)
    findings.reject(each, `It is in a set that ${describeObjections(failed.assessment)}.`, true);
  const replacements = await replacementsIn(
    failed,
    (sets) => labs.perform({ purpose: "find-harm", trial, sets, seeds }),
    context,
  );
  const left = failed.set.flatMap((each) => replacements.get(each) ?? each);
  for (const each of left) findings.reject(each, "It has not been tried with the others.", true);
  return left;
}
