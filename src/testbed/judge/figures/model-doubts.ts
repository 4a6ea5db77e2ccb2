import type { Doubter } from "./doubt.js";
import { figureNames } from "./figures.js";

/** What the run itself knew to differ from a cluster. */
export const modelDoubts: Doubter =
  ({ doubts }) =>
  ({ reach }) =>
    doubts.filter(({ at }) => at <= reach.to).map(({ note }) => ({ note, figures: figureNames }));
