import { noticeable } from "../../judge/gate/standing.js";
import type { Evidence } from "../evidence/evidence.js";
import { blockerProposals } from "./blockers.js";
import { expanderProposals } from "./expanders.js";
import type { Kind } from "./kinds.js";
import { minimumProposals } from "./minimums.js";
import { sizeProposals } from "./node-sizes.js";
import type { Proposal } from "./proposal.js";
import { after, allowedCuts, requestCuts, requestProposals } from "./requests.js";
import { scoringProposals, thresholdProposals, timerProposals } from "./tuning.js";

/** Returns the changes of every kind that could save a noticeable share of the bill, alone or after the allowed cuts. */
export function proposalsFor(evidence: Evidence, allowed: Set<Kind>): Proposal[] {
  const cuts = requestCuts(evidence);
  const requestsOf = after(allowedCuts(cuts, allowed));
  return [
    ...requestProposals(evidence, cuts),
    ...blockerProposals(evidence, requestsOf),
    ...minimumProposals(evidence, requestsOf),
    ...thresholdProposals(evidence, requestsOf),
    ...timerProposals(evidence),
    ...expanderProposals(evidence),
    ...scoringProposals(evidence, requestsOf),
    ...sizeProposals(evidence),
  ].filter(({ worth }) => worth > noticeable.money * evidence.costPerHour);
}
