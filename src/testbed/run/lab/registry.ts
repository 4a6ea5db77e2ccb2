import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { labsDirectory } from "../../../base/directories.js";
import { InputError } from "../../../base/errors.js";
import { execa } from "../../../base/exec.js";
import { endProcess } from "../../../base/process-id.js";
import type { ProcessId } from "../../../base/process-id.js";
import type { Autoscaler } from "../install/autoscaler.js";
import type { ExtraArgs } from "./component-names.js";
import type { LabInfo } from "./lab.js";
import type { Death } from "./processes.js";

/** What `lab up` was given; a resumed lab starts from it. */
export interface LabSettings {
  kubernetesVersion?: string;
  /** A lab of an earlier release has an `engine`, which runs its `image`, and no `binary`. */
  autoscaler?: Partial<Autoscaler> & { engine?: string };
  args: ExtraArgs;
  hasPools?: boolean;
  /** It starts no autoscaler, even if one is found. */
  refusesAutoscaler?: boolean;
}

/** `lab.json` in a lab's directory. Only the lab's supervisor writes it while that runs. */
export interface LabRecord {
  version: 1;
  name: string;
  phase: "starting" | "running" | "stopped" | "failed";
  settings: LabSettings;
  /** True once the cluster holds the provider's ConfigMaps. */
  hasData: boolean;
  supervisor?: ProcessId;
  processes: ProcessId[];
  deaths: Death[];
  info?: LabInfo;
}

export const labDirectory = (name: string): string => join(labsDirectory(), name);

export function readRecord(name: string): LabRecord | undefined {
  const file = join(labDirectory(name), "lab.json");
  if (!existsSync(file)) return undefined;
  const record = JSON.parse(readFileSync(file, "utf8")) as LabRecord;
  if (record.version !== 1)
    throw new InputError(`${file}: written by a newer release; use that one for this lab.`);
  return record;
}

export function requireRecord(name: string): LabRecord {
  const record = readRecord(name);
  if (record) return record;
  throw new InputError(
    `There is no lab "${name}" (labs: ${labNames().join(", ") || "none"}). Start one with \`lab up ${name}\`.`,
  );
}

export function writeRecord(record: LabRecord): void {
  const file = join(labDirectory(record.name), "lab.json");
  mkdirSync(labDirectory(record.name), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, JSON.stringify(record, null, 2));
  renameSync(`${file}.new`, file);
}

export function labNames(): string[] {
  if (!existsSync(labsDirectory())) return [];
  return readdirSync(labsDirectory())
    .filter((name) => existsSync(join(labDirectory(name), "lab.json")))
    .sort();
}

/** A container outlives an engine client that was killed. */
async function removeContainer({ name, settings }: LabRecord): Promise<void> {
  const container = `kwok-grpc-provider-${createHash("sha256").update(labDirectory(name)).digest("hex").slice(0, 12)}`;
  if (settings.autoscaler?.engine)
    await execa(settings.autoscaler.engine, ["rm", "--force", container], { reject: false });
}

/** Asks a supervisor to stop its lab and keep the data. */
export const stopSignal = "SIGUSR2";

/** Ends the lab's processes, also those of a supervisor that was killed. */
export async function stopLab(name: string, { keep }: { keep: boolean }): Promise<void> {
  await endProcess(readRecord(name)?.supervisor, stopSignal);
  const record = readRecord(name);
  if (!record) return;
  for (const id of record.processes) await endProcess(id, "SIGKILL");
  await removeContainer(record);
  if (keep)
    writeRecord({
      ...record,
      phase: "stopped",
      supervisor: undefined,
      processes: [],
      deaths: [],
      info: undefined,
    });
  else await rm(labDirectory(name), { recursive: true, force: true });
}
