import type { DecisionKind } from "./decision-kinds.js";
import type { LogFields } from "./log-record.js";

export type Channel = "event" | "log";

/** Something that the autoscaler did. */
export interface SaidDecision {
  type: "decision";
  channel: Channel;
  kind: DecisionKind;
  reason: string;
  message: string;
  group?: string;
  subject?: string;
  count?: number;
}

/** Its latest word on a subject. */
export interface SaidNote {
  type: "note";
  by: "autoscaler";
  subject: string;
  reason: string;
  message: string;
  /** The pod of that node for which it found no other. */
  pod?: string;
}

/** What a line of the autoscaler's log, or one of its Events, tells. */
export type Said =
  | SaidDecision
  | SaidNote
  /** A new node of the group would not take the pod. */
  | { type: "turned-down"; pod: string; group: string; message: string }
  /** With `failsLoop`, a loop or its scale-up or scale-down ended in this error. */
  | { type: "autoscaler-error"; message: string; failsLoop: boolean };

export interface Rule {
  /** A sentence has its particulars in named groups, which are named as the keys that follow a structured phrase. */
  forms: RegExp[];
  /** Returns undefined if a particular is missing. `subject` is the pod or node that an Event is about. */
  read(fields: LogFields, source: { channel: Channel; subject?: string }): Said | Said[] | undefined;
}
