import { seedsForEvidence } from "../../judge/gate/estimate.js";
import { noticeable } from "../../judge/gate/standing.js";
import { hasHarm, isClean, isHarmful } from "./assessment.js";
import type { Assessment } from "./assessment.js";
import { repair } from "./repair.js";
import type { Search } from "./search.js";
import type { ChangeSet, Labs, Tried } from "./round.js";
import type { Trial, Trials } from "./trials.js";

/** What the runs with fresh seeds have shown. It is filled in as they end. */
export interface Confirmation {
  /** The winner on the whole load, with all its seeds. It has objections only if they are not clear. */
  load?: Tried;
  stress?: Assessment;
  /** The first change, the first two, and so on, up to all but the last. */
  steps?: Assessment[];
  /** A change was dropped for what the whole load showed, so the search has seen all of it. */
  hasSeenAll?: boolean;
}

/** A saving below this share of the bill is not worth anyone's change. */
export const leastSaving = 2 * noticeable.money;

const seedsFrom = (first: number, count: number): number[] =>
  Array.from({ length: count }, (_, index) => first + index);

const seedCounts = { stress: 2, firstLook: 3, usual: 5, steps: 3 };

/** A repair, a first look and the stress take about so many runs. */
const runsToStartOver = 16;

/** Returns the time that confirming so many changes takes at the least. */
export const reserveFor = ({ stress }: Trials, changes: number): number =>
  2 * seedCounts.stress * stress.weight + 2 * seedCounts.usual + Math.max(0, changes - 1);

/** Returns the first few of these seeds on which the set does its harm. Their runs have been made, so this takes no lab. */
async function harmfulSeeds(
  { set }: Tried,
  trial: Trial["name"],
  seeds: number[],
  labs: Labs,
): Promise<number[]> {
  const count = (await labs.timeLeft()) > 4 * set.length + 2 * seedCounts.usual ? 2 : 1;
  for (let index = 0; seeds.length > count && index < seeds.length; index += count) {
    const some = seeds.slice(index, index + count);
    const [tried] = await labs.perform({ purpose: "find-harm", trial, sets: [set], seeds: some });
    if (tried && isHarmful(tried.assessment)) return some;
  }
  return seeds;
}

/** Holds the winner to seeds that no round has used. A set that breaks a limit is repaired, and starts over on others. */
export async function confirm(winner: ChangeSet, search: Search, confirmation: Confirmation): Promise<void> {
  const { labs, findings } = search;
  let set = winner;
  for (let first = 101; set.length > 0; first += 100) {
    const look = async (purpose: string, trial: "load" | "stress", count: number): Promise<Tried> =>
      (await labs.perform({ purpose, trial, sets: [set], seeds: seedsFrom(first, count) }))[0] as Tried;
    async function repaired(failed: Tried, trial: "load" | "stress"): Promise<ChangeSet> {
      const seeds = await harmfulSeeds(failed, trial, seedsFrom(first, failed.assessment.seeds), labs);
      return findings.bySaving(await search.narrow(await repair(failed, { trial, seeds }, search)));
    }
    let load = await look("confirm", "load", seedCounts.firstLook);
    // Luck is the likely cause of a saving that has gone, and no more runs need be spent on it.
    const isWorthIt = ({ assessment } = load): boolean =>
      assessment.objections.every(({ mayBeLuck }) => mayBeLuck) && assessment.saving >= leastSaving;
    if (!isHarmful(load.assessment)) findings.keep(load);
    const stress = isWorthIt() ? await look("stress", "stress", seedCounts.stress) : undefined;
    if (stress && hasHarm(stress.assessment)) {
      set = await repaired(stress, "stress");
      continue;
    }
    if (stress && isClean(stress.assessment)) {
      const left = await labs.timeLeft();
      const mayStartOver = set.length > 1 && !isClean(load.assessment) && left > runsToStartOver;
      // The steps get a third of what is left.
      const more = Math.floor(
        (left - (mayStartOver ? runsToStartOver : set.length - 1)) / (set.length > 1 ? 3 : 2),
      );
      load = await look(
        "confirm",
        "load",
        Math.min(seedsForEvidence, seedCounts.firstLook + Math.max(0, more)),
      );
    }
    // A harm that may be luck would leave every change unconfirmed, so it is better to go on without its cause.
    const canStartOver = async (): Promise<boolean> =>
      set.length > 1 && isWorthIt() && (await labs.timeLeft()) > runsToStartOver;
    if (isHarmful(load.assessment) || (hasHarm(load.assessment) && (await canStartOver()))) {
      confirmation.hasSeenAll = true;
      set = await repaired(load, "load");
      continue;
    }
    Object.assign(confirmation, { load, stress: stress?.assessment });
    if (set.length === 1) confirmation.steps = [];
    else if (isWorthIt() && isClean(load.assessment) && stress && isClean(stress.assessment)) {
      const count = Math.min(
        seedCounts.steps,
        Math.max(1, Math.floor((await labs.timeLeft()) / (set.length - 1))),
      );
      const sets = set.slice(1).map((_, index) => set.slice(0, index + 1));
      const steps = await labs.perform({
        purpose: "steps",
        trial: "load",
        sets,
        seeds: seedsFrom(first, count),
      });
      confirmation.steps = steps.map(({ assessment }) => assessment);
    }
    return;
  }
}
