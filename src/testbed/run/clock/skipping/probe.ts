import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { MachineCode } from "./machine-code.js";
import { SkippingClock } from "./skipping-clock.js";

const dayMs = 86_400_000;
// Sleeps for a day, and then says what day it is.
const program = `process.on("SIGURG", () => {}); setTimeout(() => console.log(Date.now()), ${dayMs}); process.stdin.resume().on("end", process.exit)`;

/** Moves the clock of a child of our own on by a day. Throws if the kernel refuses any part of that. */
export async function probe(machine: MachineCode): Promise<void> {
  if (readFileSync("/proc/self/schedstat", "latin1").startsWith("0 0 0"))
    throw new Error("this kernel does not count the turns of threads");
  const child = spawn(process.execPath, ["-e", program], { stdio: ["pipe", "pipe", "ignore"] });
  const clock = new SkippingClock(machine);
  try {
    await once(child, "spawn");
    clock.join("a trial process", child);
    const obstacle = await clock.obstacle();
    if (obstacle) throw new Error(obstacle);
    let said = "";
    child.stdout.on("data", (chunk: Buffer) => (said += chunk.toString()));
    clock.start();
    while (!said.endsWith("\n") && clock.realSeconds() < 20 && child.exitCode === null && !child.signalCode)
      await sleep(10);
    if (!(Number(said) > Date.now() + dayMs / 2)) throw new Error("a trial process did not follow its clock");
  } finally {
    clock.close();
    child.kill("SIGKILL");
  }
}
