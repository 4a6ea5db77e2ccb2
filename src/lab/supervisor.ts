import { once } from "node:events";
import { rm } from "node:fs/promises";
import type { Input } from "../config/documents.js";
import type { Progress } from "./download.js";
import { startLab } from "./lab.js";
import type { LabInfo } from "./lab.js";
import { Processes } from "./processes.js";
import { identify, labDirectory, stopSignal, writeRecord } from "./registry.js";
import type { LabRecord, LabSettings } from "./registry.js";

export interface SupervisorOptions {
  name: string;
  settings: LabSettings;
  input: Input | undefined;
  hasData: boolean;
  /** Whether the lab's directory outlives `signal`. */
  keep: boolean;
  signal: AbortSignal;
  progress: Progress;
  onReady(info: LabInfo): void;
}

/** Runs a lab and keeps its record current, until `signal` aborts or `lab down` asks. */
export async function supervise(options: SupervisorOptions): Promise<void> {
  const { name, settings, progress } = options;
  const directory = labDirectory(name);
  const asked = new AbortController();
  process.on(stopSignal, () => asked.abort());
  const signal = AbortSignal.any([options.signal, asked.signal]);
  const supervisor = await identify(process.pid);
  const record: LabRecord = {
    version: 1,
    name,
    phase: "starting",
    settings,
    hasData: options.hasData,
    supervisor,
    processes: [],
    deaths: [],
  };
  writeRecord(record);

  const processes = new Processes(directory, signal);
  let saving = Promise.resolve();
  const save = (changes: Partial<LabRecord> = {}): Promise<void> =>
    (saving = saving.then(async () => {
      const ids = await Promise.all(Object.values(processes.pids).map(identify));
      writeRecord(
        Object.assign(record, changes, {
          processes: ids.filter((id) => id !== undefined),
          deaths: processes.deaths,
        }),
      );
    }));
  processes.onChange = (death) => {
    if (death && record.phase === "running") progress(death.report);
    void save();
  };

  let phase: LabRecord["phase"] = "stopped";
  // With every component dead, nothing else would keep this process waiting.
  const keepAlive = setInterval(() => {}, 60_000);
  try {
    const lab = await startLab({ ...settings, name, directory, processes, input: options.input, progress });
    await save({ phase: "running", hasData: true, info: lab.info });
    options.onReady(lab.info);
    if (!signal.aborted) await once(signal, "abort");
    progress("stopping the lab");
    await lab.stop();
  } catch (error) {
    if (signal.aborted) return;
    phase = "failed";
    throw error;
  } finally {
    clearInterval(keepAlive);
    await save({ phase, supervisor: undefined, info: undefined });
    if (!options.keep && !asked.signal.aborted) await rm(directory, { recursive: true, force: true });
  }
}
