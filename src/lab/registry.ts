import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { InputError } from "../errors.js";
import { removeContainer } from "./autoscaler.js";
import type { Autoscaler } from "./autoscaler.js";
import type { ExtraArgs } from "./control-plane.js";
import { labsDirectory } from "./directories.js";
import type { LabInfo } from "./lab.js";
import type { Death } from "./processes.js";

/** What `lab up` was given; a resumed lab starts from it. */
export interface LabSettings {
  kubernetesVersion?: string;
  autoscaler?: Autoscaler;
  args: ExtraArgs;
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

/** A pid alone may have been given to another process since. */
export interface ProcessId {
  pid: number;
  startedAt: string;
}

export async function identify(pid: number): Promise<ProcessId | undefined> {
  if (process.platform === "linux") {
    const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => "");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[19] && fields[0] !== "Z" ? { pid, startedAt: fields[19] } : undefined;
  }
  const { stdout } = await execa("ps", ["-o", "lstart=", "-p", String(pid)], {
    reject: false,
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  return stdout.trim() ? { pid, startedAt: stdout.trim() } : undefined;
}

export async function isAlive(id: ProcessId | undefined): Promise<boolean> {
  return id !== undefined && (await identify(id.pid))?.startedAt === id.startedAt;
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

async function end(id: ProcessId | undefined, signal: NodeJS.Signals): Promise<void> {
  if (!id || !(await isAlive(id))) return;
  process.kill(id.pid, signal);
  for (let waitedMs = 0; await isAlive(id); waitedMs += 50) {
    if (waitedMs === 30_000) process.kill(id.pid, "SIGKILL");
    await sleep(50);
  }
}

/** Asks a supervisor to stop its lab and keep the data. */
export const stopSignal = "SIGUSR2";

/** Ends the lab's processes, also those of a supervisor that was killed. */
export async function stopLab(name: string, { keep }: { keep: boolean }): Promise<void> {
  await end(readRecord(name)?.supervisor, stopSignal);
  const record = readRecord(name);
  if (!record) return;
  for (const id of record.processes) await end(id, "SIGKILL");
  await removeContainer(record.settings.autoscaler, labDirectory(name));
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
