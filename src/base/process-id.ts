import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { promisify } from "node:util";
import { waitFor } from "./wait-for.js";

/** A pid alone may have been given to another process since. */
export interface ProcessId {
  pid: number;
  startedAt: string;
}

/** Linux's fields on a process, from its state on. Empty if it is gone. */
export function statOf(pid: number): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  } catch {
    return [];
  }
}

/** On Linux. A child that has ended, and has not been waited for, is not. */
export const isRunning = (pid: number): boolean => (statOf(pid)[0] ?? "Z") !== "Z";

/** By a signal or a debugger. */
export const isStopped = (pid: number): boolean => /^t$/i.test(statOf(pid)[0] ?? "");

export async function identify(pid: number): Promise<ProcessId | undefined> {
  if (process.platform === "linux") {
    const fields = statOf(pid);
    return fields[19] && fields[0] !== "Z" ? { pid, startedAt: fields[19] } : undefined;
  }
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const reply = await promisify(execFile)("ps", ["-o", "lstart=", "-p", String(pid)], { env }).catch(
    () => undefined,
  );
  return reply && { pid, startedAt: reply.stdout.trim() };
}

/** Two processes can judge each other's pids only if this is the same. Off Linux it never is. */
export const pidSpace = (): Promise<string> =>
  Promise.all([readFile("/proc/sys/kernel/random/boot_id", "utf8"), readlink("/proc/self/ns/pid")]).then(
    ([boot, namespace]) => `${boot.trim()} ${namespace}`,
    () => randomUUID(),
  );

export async function isAlive(id: ProcessId | undefined): Promise<boolean> {
  return id !== undefined && (await identify(id.pid))?.startedAt === id.startedAt;
}

/** Signals the process and waits until it is gone, killing it after 30 s. */
export async function endProcess(id: ProcessId | undefined, signal: NodeJS.Signals): Promise<void> {
  if (!id || !(await isAlive(id))) return;
  try {
    process.kill(id.pid, signal);
    await waitFor(async () => !(await isAlive(id)), {
      timeoutMs: 30_000,
      everyMs: 50,
      onTimeout: () => `process ${id.pid} does not end`,
    });
  } catch (error) {
    if (!(await isAlive(id))) return;
    if (signal === "SIGKILL") throw error;
    await endProcess(id, "SIGKILL");
  }
}
