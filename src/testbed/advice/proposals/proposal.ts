import type { Priorities } from "../../../autoscaler/clues.js";
import type { Fields } from "../../../base/yaml.js";
import type { KubeObject } from "../../../kube/objects.js";
import type { GroupChange } from "../../input/changes/schema.js";
import type { Kind } from "./kinds.js";

/** A change, as it is made in the real cluster. */
export interface Handover {
  flags?: Record<string, string>;
  /** By priority, the ids of the model's groups. */
  priorities?: Priorities;
  groups?: Record<string, GroupChange>;
  /** Strategic merge patches. */
  patches?: KubeObject[];
  scheduler?: Fields;
  /** What no file can do, in sentences. */
  byHand?: string[];
}

/** A change that the evidence supports. */
export interface Proposal {
  /** A short name that no other proposal has. */
  id: string;
  kind: Kind;
  /** Proposals with the same slot exclude each other. The mildest comes first. */
  slot: string;
  title: string;
  /** What the baseline showed. */
  evidence: string;
  who: string;
  /** A price or a risk that no figure shows. */
  remark?: string;
  /** The most that it may save in an hour, on paper. It only decides what is tried first. */
  worth: number;
  /** The change in the model, by path as for `--set`. */
  settings: Fields;
  handover: Handover;
}

const autoscalerOwner = "Whoever runs the autoscaler";
const groupsOwner = "Whoever runs the node groups";

export const pathTo = (part: "workloads" | "budgets" | "groups", name: string, key: string): string =>
  `changes.${part}["${name}"].${key}`;

/** Returns the parts of a proposal that sets flags. */
export const ofFlags = (flags: Record<string, string>): Pick<Proposal, "who" | "settings" | "handover"> => ({
  who: autoscalerOwner,
  settings: Object.fromEntries(
    Object.entries(flags).map(([name, value]) => [`autoscaler.flags.${name}`, value]),
  ),
  handover: { flags },
});

/** Returns the parts of a proposal that changes a group. */
export const ofGroup = (
  name: string,
  change: GroupChange,
): Pick<Proposal, "who" | "settings" | "handover"> => ({
  who: groupsOwner,
  settings: Object.fromEntries(
    Object.entries(change).map(([key, value]) => [pathTo("groups", name, key), value]),
  ),
  handover: { groups: { [name]: change } },
});
