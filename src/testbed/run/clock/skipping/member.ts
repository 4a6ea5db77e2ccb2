import type { ChildProcess } from "node:child_process";
import { closeSync, openSync, readFileSync, readSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning } from "../../../../base/process-id.js";
import type { MachineCode } from "./machine-code.js";
import { Threads } from "./threads.js";
import { patchFor } from "./vdso.js";

/** Each takes a tenth of a second at least, if the process does not stop. */
const mostTries = 200;

/** A child process whose clock we set. */
export class Member {
  readonly child: ChildProcess;
  readonly threads: Threads;
  private readonly pid: number;
  private memory: { file: number; dataAt: number } | undefined;
  private isClosed = false;

  constructor(child: ChildProcess) {
    if (!child.pid) throw new Error("it has not started");
    [this.child, this.pid, this.threads] = [child, child.pid, new Threads(child.pid)];
  }

  /** Once a child's end has been collected, its pid may be a stranger's. */
  get isOurs(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null && isRunning(this.pid);
  }

  /** Changes the process's own copy of the vDSO, while it is stopped. Resolves also if it has ended. */
  async join(machine: MachineCode, data: () => Buffer): Promise<void> {
    const isWanted = (): boolean => !this.memory && !this.isClosed && this.isOurs;
    for (let tries = 0; isWanted(); tries++) {
      if (tries === mostTries) throw new Error("it does not stop when signalled, as under a debugger");
      this.child.kill("SIGSTOP");
      try {
        await sleep(1);
        // Signalled again each time, as a Ctrl-Z and its end would have let it go on.
        for (let looks = 0; looks < 100 && isWanted() && !this.threads.areAll("T"); looks++) await sleep(1);
        if (isWanted() && this.threads.areAll("T")) this.patch(machine, data());
      } finally {
        this.child.kill("SIGCONT");
      }
      if (!this.memory) await sleep(1);
    }
  }

  /** False if the process has ended, or has become another program. */
  set(data: Buffer): boolean {
    return !this.memory || write(this.memory.file, this.memory.dataAt, data);
  }

  close(): void {
    if (this.memory) closeSync(this.memory.file);
    [this.memory, this.isClosed] = [undefined, true];
    this.threads.close();
  }

  private patch(machine: MachineCode, data: Buffer): void {
    const [, ...bounds] =
      /^(\w+)-(\w+) .*\[vdso\]$/m.exec(readFileSync(`/proc/${this.pid}/maps`, "latin1")) ?? [];
    const [from, to] = bounds.map((hex) => parseInt(hex, 16));
    if (!from || !to) throw new Error("this kernel has no vDSO");
    // A thread in there would go on with half of the old instructions.
    if (this.threads.addresses().some((address) => address >= from && address < to)) return;
    const file = openSync(`/proc/${this.pid}/mem`, "r+");
    try {
      const image = Buffer.alloc(to - from);
      readSync(file, image, 0, image.length, from);
      const { codeAt, writes } = patchFor(image, machine);
      for (const [at, bytes] of writes)
        write(file, from + at, at === codeAt ? Buffer.concat([data, bytes.subarray(data.length)]) : bytes);
      this.memory = { file, dataAt: from + codeAt };
    } finally {
      if (!this.memory) closeSync(file);
    }
  }
}

const write = (file: number, at: number, bytes: Buffer): boolean =>
  writeSync(file, bytes, 0, bytes.length, at) === bytes.length;
