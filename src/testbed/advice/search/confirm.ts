import { seedsForEvidence } from "../../judge/gate/estimate.js";
import { hasHarm, isClean, isHarmful } from "./assessment.js";
import type { Assessment } from "./assessment.js";
import { clearDifference, mayPay } from "./findings.js";
import { repair } from "./repair.js";
import type { Search } from "./search.js";
import { trySet } from "./round.js";
import type { ChangeSet, Check, Labs, Tried } from "./round.js";
import type { Trials } from "./trials.js";

/** What the runs with fresh seeds have shown. It is filled in as they end. */
export interface Confirmation {
  /** The winner on the whole load, with all its seeds. It has objections only if they are not clear. */
  load?: Tried;
  stress?: Assessment;
  /** The first change, the first two, and so on up to all, on the same seeds. */
  steps?: Assessment[];
  /** A change was dropped for what the whole load showed, so the search has seen all of it. */
  hasSeenAll?: boolean;
}

const seedsFrom = (first: number, count: number): number[] =>
  Array.from({ length: count }, (_, index) => first + index);

const seedCounts = { stress: 2, firstLook: 3, usual: 5, steps: 3 };

const firstSeed = 101;

/** Every set is stressed on the same seeds, so that none escapes a run that found a harm. */
const stressSeeds = seedsFrom(51, seedCounts.stress);

/** A repair, a first look and the stress take about so many runs. */
const runsToStartOver = 16;

/** Returns the time that confirming so many changes takes at the least. */
export const reserveFor = ({ stress }: Trials, changes: number): number =>
  2 * seedCounts.stress * stress.weight + 2 * seedCounts.usual + Math.max(0, changes - 1);

/** Narrows a check to the first few seeds on which the set does its harm. Their runs have been made, so this takes no lab. */
async function withHarmfulSeeds({ set }: Tried, { trial, seeds }: Check, labs: Labs): Promise<Check> {
  const count = (await labs.timeLeft()) > 4 * set.length + 2 * seedCounts.usual ? 2 : 1;
  for (let index = 0; seeds.length > count && index < seeds.length; index += count) {
    const some = { trial, seeds: seeds.slice(index, index + count) };
    if (hasHarm((await trySet(labs, "find-harm", set, some)).assessment)) return some;
  }
  return { trial, seeds };
}

/** Repairs a set until it passes the whole of this check, and of each that a set has failed before. */
async function repairFor(
  failed: Tried,
  check: Check,
  failedChecks: Set<Check>,
  search: Search,
): Promise<ChangeSet> {
  const { labs, findings } = search;
  failedChecks.add(check);
  const left = await repair(failed, { check, telling: await withHarmfulSeeds(failed, check, labs) }, search);
  const set = findings.bySaving(await search.narrow(left));
  for (const each of failedChecks) {
    const again = await trySet(labs, "find-harm", set, each);
    if (!isClean(again.assessment)) return repairFor(again, each, failedChecks, search);
  }
  return set;
}

/** Luck is the likely cause of a saving that has gone, and no more runs need be spent on it. */
const isPromising = ({ assessment }: Tried): boolean =>
  assessment.objections.every(({ mayBeLuck }) => mayBeLuck) && mayPay(assessment);

/** Returns how many seeds the whole load can have, with `keptBack` runs to spare. The steps get a third of the rest. */
async function seedCountFor(set: ChangeSet, keptBack: number, labs: Labs): Promise<number> {
  const more = Math.floor(((await labs.timeLeft()) - keptBack) / (set.length > 1 ? 3 : 2));
  return Math.min(seedsForEvidence, seedCounts.firstLook + Math.max(0, more));
}

async function stepsOf({ set, assessment }: Tried, first: number, labs: Labs): Promise<Assessment[]> {
  if (set.length === 1) return [assessment];
  const sets = set.map((_, index) => set.slice(0, index + 1));
  // The runs of the whole set have been made.
  const count = Math.min(
    seedCounts.steps,
    Math.max(1, Math.floor((await labs.timeLeft()) / (set.length - 1))),
  );
  const steps = await labs.perform({ purpose: "steps", trial: "load", sets, seeds: seedsFrom(first, count) });
  return steps.map(({ assessment }) => assessment);
}

/** Holds the winner to seeds that have chosen nothing. A set that breaks a limit is repaired, and starts over. */
export async function confirm(winner: ChangeSet, search: Search, confirmation: Confirmation): Promise<void> {
  const { labs, findings } = search;
  const underStress: Check = { trial: "stress", seeds: stressSeeds };
  let set = winner;
  let first = firstSeed;
  const failedChecks = new Set<Check>();
  const onLoad = (count: number): Check => ({ trial: "load", seeds: seedsFrom(first, count) });
  // A harm that may be luck would leave every change unconfirmed. Going on without its cause is allowed once, as each
  // new try is a chance for a rare harm to stay unseen.
  const canStartOver = async (load: Tried): Promise<boolean> =>
    hasHarm(load.assessment) &&
    set.length > 1 &&
    first === firstSeed &&
    (await labs.timeLeft()) > runsToStartOver;
  while (set.length > 0) {
    let load = await trySet(labs, "confirm", set, onLoad(seedCounts.firstLook));
    if (!isHarmful(load.assessment)) findings.keep(load);
    const stress = isPromising(load) ? await trySet(labs, "stress", set, underStress) : undefined;
    if (stress && hasHarm(stress.assessment)) {
      set = await repairFor(stress, underStress, failedChecks, search);
      continue;
    }
    const hasPassedStress = stress !== undefined && isClean(stress.assessment);
    if (hasPassedStress) {
      const keptBack = (await canStartOver(load)) ? runsToStartOver : set.length - 1;
      load = await trySet(labs, "confirm", set, onLoad(await seedCountFor(set, keptBack, labs)));
    }
    if (isHarmful(load.assessment) || (isPromising(load) && (await canStartOver(load)))) {
      confirmation.hasSeenAll = true;
      set = await repairFor(load, onLoad(load.assessment.seeds), failedChecks, search);
      first += 100;
      continue;
    }
    Object.assign(confirmation, { load, stress: stress?.assessment });
    if (!mayPay(load.assessment))
      findings.reopen(
        set
          .flatMap((each) => findings.ruledOutBeside(each))
          .filter((each) => findings.savingOf(each) >= clearDifference),
      );
    if (set.length === 1 || (hasPassedStress && isPromising(load) && isClean(load.assessment)))
      confirmation.steps = await stepsOf(load, first, labs);
    return;
  }
}
