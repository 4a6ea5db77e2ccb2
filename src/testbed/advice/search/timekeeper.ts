import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeWhole } from "../../sweep/store.js";
import { roundsIn } from "./rounds.js";

const journalSchema = z.object({ key: z.string(), timesLeft: z.record(z.string(), z.number()) });

export const journalIn = (out: string): string => join(roundsIn(out), "times.json");

/**
 * Tells how much of the budget is left, in runs of the whole load. Each answer is kept, so that a search which goes on
 * plans its earlier rounds as it did before.
 */
export class Timekeeper {
  private readonly file: string;
  private readonly journal: z.output<typeof journalSchema>;
  private readonly endsAtMs: number;
  /** How long a run takes, until one has been timed. */
  private readonly expectedSeconds: number;
  private spent = { seconds: 0, runs: 0 };

  private constructor(
    file: string,
    journal: z.output<typeof journalSchema>,
    endsAtMs: number,
    expectedSeconds: number,
  ) {
    this.file = file;
    this.journal = journal;
    this.endsAtMs = endsAtMs;
    this.expectedSeconds = expectedSeconds;
  }

  /** A search with another `key` plans anew. */
  static async open(
    out: string,
    key: string,
    endsAtMs: number,
    expectedSeconds: number,
  ): Promise<Timekeeper> {
    const file = journalIn(out);
    const stored = await readFile(file, "utf8")
      .then((text) => journalSchema.parse(JSON.parse(text)))
      .catch(() => undefined);
    return new Timekeeper(
      file,
      stored?.key === key ? stored : { key, timesLeft: {} },
      endsAtMs,
      expectedSeconds,
    );
  }

  add(seconds: number, runs: number): void {
    if (runs > 0) this.spent = { seconds: this.spent.seconds + seconds, runs: this.spent.runs + runs };
  }

  /** `after` names the runs that the search has had so far. */
  async timeLeft(after: string): Promise<number> {
    const { journal, spent } = this;
    const seconds = (spent.seconds + this.expectedSeconds) / (spent.runs + 1);
    // A twentieth is kept back, as runs differ.
    const left = (journal.timesLeft[after] ??= (0.95 * (this.endsAtMs - performance.now())) / 1000 / seconds);
    await writeWhole(this.file, journal);
    return left;
  }
}
