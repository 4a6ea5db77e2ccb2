import type { Proposal } from "../proposals/proposal.js";
import type { Assessment } from "./assessment.js";
import type { Trial } from "./trials.js";

/** Proposals that are tried together. It has at most one of each slot. */
export type ChangeSet = Proposal[];

export const without = (set: ChangeSet, ...gone: Proposal[]): ChangeSet =>
  set.filter((each) => !gone.includes(each));

export const swapped = (set: ChangeSet, other: Proposal): ChangeSet =>
  set.map((each) => (each.slot === other.slot ? other : each));

export interface Tried {
  set: ChangeSet;
  assessment: Assessment;
}

/** Sets of changes to hold against today's set-up, each with the same seeds. */
export interface Round {
  purpose: string;
  trial: Trial["name"];
  sets: ChangeSet[];
  seeds: number[];
}

/** The runs that a set is held to. */
export type Check = Pick<Round, "trial" | "seeds">;

export const trySet = async (labs: Labs, purpose: string, set: ChangeSet, check: Check): Promise<Tried> =>
  (await labs.perform({ purpose, sets: [set], ...check }))[0] as Tried;

/** What a search needs of the labs. Time is counted in runs of the whole load. */
export interface Labs {
  /** Resolves to the sets in their order. */
  perform(round: Round): Promise<Tried[]>;
  /** Leaves out the runs that earlier rounds have made. */
  timeFor(round: Omit<Round, "purpose">): number;
  timeLeft(): Promise<number>;
}
