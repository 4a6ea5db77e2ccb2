import { availableParallelism, totalmem } from "node:os";
import { sum } from "../../base/sum.js";

/** One process follows the clocks of all labs, and that takes it a quarter of each lab's time. */
const mostJobs = 4;
const labBytes = 3 * 2 ** 30;
/**
 * Work takes its real time, so labs that slow each other lengthen pods' waits. This is the most of a simulated minute that
 * work may take in a lab that shares the machine. Sharing may double it, so a lab that runs alone must stay under half.
 */
const mostWorkShare = 0.5;
/** Labs side by side must get through this many times the runs of one. Less shows that the machine has other work. */
const leastGain = 1.1;

/** Returns how many labs the machine has room for. */
function roomForLabs(): number {
  const bytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.max(1, Math.min(availableParallelism(), Math.floor(bytes / labBytes), mostJobs));
}

export interface PaceOptions {
  /** The user's choice. */
  jobs?: number;
  /** The loop's time is a figure of the sweep, and a second lab would move it. */
  measuresLoops: boolean;
  /** Guesses how long a variant's run takes, for as long as none has ended. */
  expectedSeconds: (variant: number) => number;
  room?: number;
}

/** What a sweep learns from its runs so far: how many may go side by side, and how long the rest will take. */
export class Pace {
  private readonly options: PaceOptions;
  private readonly ended: { variant: number; seconds: number; labs: number }[] = [];
  private mayShare: boolean | undefined;

  constructor(options: PaceOptions) {
    this.options = options;
  }

  /** Unless the user chose, the first run goes alone, and shows whether the others can share the machine. */
  get jobs(): number {
    const { jobs, measuresLoops, room = roomForLabs() } = this.options;
    return jobs ?? (measuresLoops || !this.mayShare ? 1 : room);
  }

  /** Takes a run that began with `labs` as `jobs`, and the share of its busiest minute that was real time. */
  add(run: { variant: number; seconds: number; labs: number }, workShare: number): void {
    const alone = this.ended.find(({ variant, labs }) => variant === run.variant && labs === 1);
    const gains = run.labs === 1 || !alone || (run.labs * alone.seconds) / run.seconds >= leastGain;
    const isLight = workShare <= mostWorkShare / (run.labs === 1 ? 2 : 1);
    this.ended.push(run);
    this.mayShare = this.mayShare !== false && isLight && gains;
  }

  /** Whether a run was too busy for the company that this sweep chose to give it, and must be done again alone. */
  wasCrowded(labs: number, workShare: number): boolean {
    return this.options.jobs === undefined && labs > 1 && workShare > mostWorkShare;
  }

  /** Returns how long these runs will take. Those that are under way have `spentSeconds` behind them. */
  secondsLeft(runs: { variant: number; spentSeconds?: number }[]): number {
    const { expectedSeconds } = this.options;
    const { jobs } = this;
    const alike = this.ended.filter(({ labs }) => labs === jobs);
    const known = alike.length > 0 ? alike : this.ended;
    // Labs slow each other. Until that has been seen, two are taken to gain 1.4 times, and four twice.
    const secondsWithJobs = ({ seconds, labs }: (typeof known)[number]): number =>
      seconds * Math.sqrt(jobs / labs);
    const factor =
      sum(known.map(secondsWithJobs)) / sum(known.map(({ variant }) => expectedSeconds(variant))) || 1;
    const left = runs.map(({ variant, spentSeconds = 0 }) =>
      Math.max(factor * expectedSeconds(variant) - spentSeconds, 0),
    );
    return Math.max(sum(left) / jobs, ...left);
  }
}
