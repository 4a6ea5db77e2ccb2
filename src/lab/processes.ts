import { spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { closeSync, createReadStream, mkdirSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export interface Command {
  file: string;
  args: string[];
  env?: Record<string, string>;
}

export interface Death {
  component: string;
  /** How it ended, with the end of its log. */
  report: string;
}

export function logFile(directory: string, component: string): string {
  return join(directory, "logs", `${component}.log`);
}

export async function tailOf(file: string, lineCount: number): Promise<string> {
  const start = Math.max(0, statSync(file).size - lineCount * 2000);
  return (await text(createReadStream(file, { start }))).trimEnd().split("\n").slice(-lineCount).join("\n");
}

/** The child processes of one lab, each with a log file. */
export class Processes {
  readonly deaths: Death[] = [];
  onChange: (death?: Death) => void = () => {};
  private readonly directory: string;
  private readonly signal: AbortSignal | undefined;
  private readonly running = new Map<string, { child: ChildProcess; ended: Promise<void> }>();
  private readonly killAll = (): void => this.running.forEach(({ child }) => child.kill("SIGKILL"));

  /** Aborting `signal` ends any wait; it does not stop the processes. */
  constructor(directory: string, signal?: AbortSignal) {
    this.directory = directory;
    this.signal = signal;
    mkdirSync(join(directory, "logs"), { recursive: true, mode: 0o700 });
    process.on("exit", this.killAll);
  }

  get pids(): Record<string, number> {
    return Object.fromEntries(
      [...this.running].flatMap(([name, { child }]) => (child.pid ? [[name, child.pid]] : [])),
    );
  }

  start(component: string, { file, args, env }: Command): void {
    this.signal?.throwIfAborted();
    const log = logFile(this.directory, component);
    const output = openSync(log, "a");
    const child = spawn(file, args, { env: { ...process.env, ...env }, stdio: ["ignore", output, output] });
    closeSync(output);
    const ended = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`could not start (${error.message})`));
      child.on("exit", (code, signal) =>
        resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`),
      );
    }).then(async (how) => {
      const tail = await tailOf(log, 20).catch(() => "");
      // On Ctrl-C the terminal signals the children as well as us.
      if (this.running.get(component)?.child !== child || this.signal?.aborted) return;
      this.running.delete(component);
      const death = { component, report: `${component} ${how}. The end of its log:\n${tail}` };
      this.deaths.push(death);
      this.onChange(death);
    });
    this.running.set(component, { child, ended });
    this.onChange();
  }

  /** Polls until `isUp` holds, and fails as soon as any component dies. */
  async waitFor(component: string, isUp: () => Promise<unknown>): Promise<void> {
    const deadline = Date.now() + 120_000;
    while (!(await isUp().catch(() => false))) {
      this.signal?.throwIfAborted();
      if (this.deaths[0]) throw new Error(this.deaths[0].report);
      if (Date.now() > deadline) {
        throw new Error(
          `${component} is not up after 2 minutes. The end of its log:\n${await tailOf(logFile(this.directory, component), 20)}`,
        );
      }
      await sleep(100);
    }
  }

  async stop(component: string, signal: "SIGTERM" | "SIGKILL" = "SIGTERM"): Promise<void> {
    const entry = this.running.get(component);
    if (!entry) return;
    this.running.delete(component);
    entry.child.kill(signal);
    const timer = setTimeout(() => entry.child.kill("SIGKILL"), 6000);
    await entry.ended;
    clearTimeout(timer);
  }

  async stopAll(): Promise<void> {
    // Kubernetes' own components keep no state, and the API server would wait a minute for its watches to end.
    for (const component of [...this.running.keys()].reverse()) {
      await this.stop(component, /^(etcd|provider|autoscaler)$/.test(component) ? "SIGTERM" : "SIGKILL");
    }
    process.off("exit", this.killAll);
  }
}
