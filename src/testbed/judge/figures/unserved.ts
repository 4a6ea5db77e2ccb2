import type { Span } from "../history/level.js";
import type { Traffic } from "../history/tally.js";

/** In core-seconds. Workload by workload, so that one's spare cores cannot hide another's lack. */
export const unservedIn = (traffic: Traffic[], span: Span): number =>
  traffic.reduce(
    // Adding up requests leaves dust, which must not count as a lack.
    (sum, { demand, supply }) =>
      sum + supply.sumOver(span, (cores, stretch) => demand.areaAbove(cores + 1e-9, stretch)),
    0,
  );
