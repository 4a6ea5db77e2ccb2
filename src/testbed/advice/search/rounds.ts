import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { stringify } from "yaml";
import { digestOf } from "../../../base/digest.js";
import type { Progress } from "../../../base/progress.js";
import { isFields } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import { removeRun, runDirectory, storedRuns } from "../../sweep/store.js";
import type { SweepResult } from "../../sweep/sweep-result.js";
import { lacksEvidence } from "./assess.js";
import type { Trial } from "./trials.js";

/** Runs the sweep of `file` in `out`. It may take any run that it needs from the sweeps in `earlier`. */
export type Sweeper = (file: string, out: string, earlier: string[]) => Promise<SweepResult>;

export interface RoundRecord {
  /** Below the advice's directory. */
  directory: string;
  purpose: string;
  variants: number;
  seeds: number;
}

const todayLabel = "today";
const scenarioName = "scenario.yaml";
/** Marks a round whose untrusted runs have had their second try. */
const repeatedName = ".repeated";

export const roundsIn = (out: string): string => join(out, "rounds");

/** Each round is a sweep with a scenario file of its own, in a directory of its own. */
export class Rounds {
  readonly records: RoundRecord[] = [];
  /** The runs that the rounds so far rest on, each once. */
  readonly runs = new Set<string>();
  private readonly out: string;
  /** Where the files are that the user's scenario names. */
  private readonly files: string;
  private readonly sweeper: Sweeper;
  private readonly progress: Progress;

  constructor(out: string, files: string, sweeper: Sweeper, progress: Progress) {
    this.out = out;
    this.files = files;
    this.sweeper = sweeper;
    this.progress = progress;
  }

  /** Resolves to the sweep, its directory, and the number of runs that had to be made for it. */
  async perform(
    purpose: string,
    { document, spanSeconds }: Pick<Trial, "document" | "spanSeconds">,
    variants: Record<string, Fields>,
    seeds: number[],
  ): Promise<{ sweep: SweepResult; directory: string; made: number }> {
    const root = roundsIn(this.out);
    const own = isFields(document.thresholds) ? document.thresholds : {};
    const text = stringify(
      {
        ...document,
        directory: relative(resolve(root, "round"), this.files),
        // Only with a threshold does a sweep guard pods, and ask whether other prices could turn a saving.
        thresholds: { ...own, ["cost" in own ? "costPerHour" : "cost"]: { max: "+0%" } },
        sweep: { seeds, span: spanSeconds && `${spanSeconds}s`, variants: { [todayLabel]: {}, ...variants } },
      },
      { aliasDuplicateObjects: false, version: "1.1" },
    );
    // The first keeps its name, so that a sweep's own check refuses a scenario that has changed.
    const number = String(this.records.length + 1).padStart(2, "0");
    const name =
      this.records.length === 0
        ? `${number}-${purpose}`
        : `${number}-${purpose}-${digestOf(text).slice(0, 6)}`;
    const directory = join(root, name);
    await mkdir(directory, { recursive: true });
    await writeFile(join(directory, scenarioName), text);
    const all = (await readdir(root)).map((each) => join(root, each));
    const known = new Set((await Promise.all(all.map(storedRuns))).flat().map(({ uid }) => uid));
    const run = (earlier: string[]): Promise<SweepResult> =>
      this.sweeper(join(directory, scenarioName), directory, earlier);
    const first = await run(all.filter((each) => each !== directory));
    const sweep = (await this.dropUntrusted(first, directory)) ? await run([]) : first;
    const uids = (await storedRuns(directory)).map(({ uid }) => uid);
    for (const uid of uids) this.runs.add(uid);
    this.records.push({
      directory: relative(this.out, directory),
      purpose,
      variants: sweep.variants.length,
      seeds: seeds.length,
    });
    return { sweep, directory, made: uids.filter((uid) => !known.has(uid)).length };
  }

  /** A busy machine can spoil a run, so each gets a second try. Where all are spoilt, the cause is in the scenario. */
  private async dropUntrusted({ runs }: SweepResult, directory: string): Promise<boolean> {
    const spoilt = runs.filter(lacksEvidence);
    if (
      spoilt.length === 0 ||
      (spoilt.length === runs.length && runs.length > 1) ||
      (await readdir(directory)).includes(repeatedName)
    )
      return false;
    this.progress(`repeating ${spoilt.length} of the runs, which failed or are untrusted`);
    await writeFile(join(directory, repeatedName), "");
    for (const { id } of spoilt) await removeRun(runDirectory(directory, id));
    return true;
  }
}

/** Removes only what a search has written. */
export async function discardRounds(out: string): Promise<void> {
  for (const name of await readdir(roundsIn(out)).catch(() => []))
    if (/^\d\d+-(baseline|[a-z-]+-[\da-f]{6})$/.test(name))
      await rm(join(roundsIn(out), name), { recursive: true });
}
