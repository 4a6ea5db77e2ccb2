import type { Proposal } from "../proposals/proposal.js";
import type { Assessment } from "./assessment.js";
import type { Tried } from "./round.js";

export interface Rejection {
  reason: string;
  /** What it saved alone, if it was tried. */
  saving?: number;
  /** Nothing is known against it. */
  isOpen?: boolean;
}

/** What is known so far. It is kept up to date, so that an interruption loses nothing. */
export interface Findings {
  /** Each proposal, as it did alone. */
  alone: Map<Proposal, Assessment>;
  /** A proposal is here while it is not among the best. */
  rejected: Map<Proposal, Rejection>;
  best?: Tried;
}
