import type { Table } from "./table.js";

export const headlines = {
  passed: "Passed",
  finished: "Finished; no threshold was checked",
  inconclusive: "Inconclusive: the evidence is not enough for a pass",
  found: "A saving was found, and confirmed",
  none: "Nothing is worth changing",
  missed: "A threshold was missed",
  failed: "Failed",
  incomplete: "Incomplete",
};

/** What a run, a sweep or a comparison has to tell, in that order. The terminal, summary.md and the page each tell all of it. */
export interface Story {
  title: string;
  outcome: keyof typeof headlines;
  /** The answer to the reader's question. */
  verdict: string[];
  /** Why it may be wrong. */
  cautions: string[];
  sentences: string[];
  tables: Table[];
}
