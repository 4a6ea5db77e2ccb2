// A process of its own. It reads a lab's pids from its owner, and clears the lab away when that pipe closes,
// which the kernel sees to however the owner ends. An owner that has cleaned up by itself kills it.
import { rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { endProcess, identify } from "../../../base/process-id.js";
import type { ProcessId } from "../../../base/process-id.js";

const [directory] = process.argv.slice(2);
const ids: (ProcessId | undefined)[] = [];
for await (const line of createInterface({ input: process.stdin })) ids.push(await identify(Number(line)));
await Promise.allSettled(ids.map((id) => endProcess(id, "SIGKILL")));
if (directory) await rm(directory, { recursive: true, force: true });
