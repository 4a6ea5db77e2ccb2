import type { Fields } from "../../base/yaml.js";
import type { FigureName } from "../judge/figures/figures.js";
import type { Difference } from "../judge/gate/standing.js";
import type { Kind } from "./proposals/kinds.js";
import type { Handover } from "./proposals/proposal.js";
import type { StressWaits } from "./search/assessment.js";
import type { RoundRecord } from "./search/rounds.js";

export interface Saving {
  /** Of today's cost, from 0 to 1. */
  share: number;
  perHour: number;
  /** Null if the measured time does not stand for a month. */
  perMonth: number | null;
}

export interface AdvisedChange {
  id: string;
  kind: Kind;
  title: string;
  evidence: string;
  who: string;
  /** A price or a risk that no figure shows. */
  remark?: string;
  /** What it adds to the changes before it. Null if that was not measured. */
  saving: Saving | null;
  /** By how much it raises figures of the pods, on top of the changes before it. */
  price: Partial<Record<"waitPerNewPod" | "evictions" | "warmUpEvictions", number>>;
  /** The change in the model, by path as for `--set`. */
  settings: Fields;
  handover: Handover;
}

export interface RejectedChange {
  id: string;
  kind: Kind;
  title: string;
  evidence: string;
  reason: string;
  /** The share that it saved alone in the search, which is likely to be too good. Null if it was not tried. */
  searchSaving: number | null;
  /** The runs have not ruled it out. */
  isOpen: boolean;
}

/** advice.json. */
export interface Advice {
  version: 1;
  name: string;
  /** Only "found" has been confirmed. */
  outcome: "found" | "none" | "inconclusive";
  /** Why nothing was found, or nothing confirmed. */
  reason?: string;
  /** `interval` is the 95% interval of the share. It is null for a saving that is not confirmed. */
  saving:
    | (Saving & { interval: [low: number, high: number] | null; seeds: number; unseenShare: number | null })
    | null;
  changes: AdvisedChange[];
  rejected: RejectedChange[];
  /** How the figures of pods differ from today's, with all the changes. */
  pods: Partial<Record<FigureName, Difference | null>>;
  stress: { group: string; waits: StressWaits[] } | null;
  /** Null if the baseline has not run. */
  today: {
    costPerHour: number;
    /** What today's requests would cost if packing were perfect, and what those after the changes would. */
    floorPerHour: number;
    floorAfterPerHour: number | null;
    /** Whether the measured time stands for a month. */
    isMonthly: boolean;
    isGuessed: boolean;
    /** The model's `nodeHoursError`, if the scenario has the real cluster's nodes. */
    modelError: number | null;
    /** Shares of the cost: by what it bought, as in a run's `spending`, and by group. */
    spending: { use: string; share: number }[];
    groups: { group: string; share: number }[];
  } | null;
  notes: string[];
  /** The files beside this one that make the changes. Only confirmed changes have any. */
  files: string[];
  rounds: RoundRecord[];
  /** How many runs the rounds rest on. */
  runs: number;
}
