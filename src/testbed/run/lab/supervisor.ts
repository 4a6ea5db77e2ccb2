import { once } from "node:events";
import { rm } from "node:fs/promises";
import { identify } from "../../../base/process-id.js";
import type { Progress } from "../../../base/progress.js";
import type { Input } from "../../../cloud/config/documents.js";
import type { Programs } from "../install/programs.js";
import type { ExtraArgs } from "./component-names.js";
import { launchLab } from "./lab.js";
import type { RunningLab } from "./lab.js";
import { Processes } from "./processes.js";
import { labDirectory, stopSignal, writeRecord } from "./registry.js";
import type { LabRecord } from "./registry.js";

/** All that a named lab starts from. It is plain data, so it can be sent to another process. */
export interface LabPlan {
  name: string;
  programs: Programs;
  args: ExtraArgs;
  hasPools: boolean | undefined;
  refusesAutoscaler?: boolean;
  input: Input | undefined;
  hasData: boolean;
}

export interface SupervisorOptions extends LabPlan {
  /** Whether the lab's directory outlives `signal`. */
  keep: boolean;
  signal: AbortSignal;
  progress: Progress;
  /** `signal` aborts when the lab begins to stop. */
  onReady(lab: RunningLab, signal: AbortSignal): void;
}

/** Runs a lab and keeps its record current, until `signal` aborts or `lab down` asks. */
export async function supervise(options: SupervisorOptions): Promise<void> {
  const { name, programs, args, progress } = options;
  const directory = labDirectory(name);
  const asked = new AbortController();
  process.on(stopSignal, () => asked.abort());
  const signal = AbortSignal.any([options.signal, asked.signal]);
  const supervisor = await identify(process.pid);
  const record: LabRecord = {
    version: 1,
    name,
    phase: "starting",
    settings: {
      kubernetesVersion: programs.kubernetesVersion,
      autoscaler: programs.autoscaler,
      args,
      hasPools: options.hasPools,
      refusesAutoscaler: options.refusesAutoscaler,
    },
    hasData: options.hasData,
    supervisor,
    processes: [],
    deaths: [],
  };
  writeRecord(record);

  const processes = new Processes(directory, { signal, isThrowaway: !options.keep });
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
    const lab = await launchLab({ ...options, directory, processes });
    await save({ phase: "running", hasData: true, info: lab.info });
    options.onReady(lab, signal);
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
