import { open, stat } from "node:fs/promises";
import { understand } from "../../../autoscaler/words.js";
import { messageOf } from "../../../base/errors.js";
import type { Sight } from "./sight.js";

const header = /^[IWE](\d\d)(\d\d) (\d\d:\d\d:\d\d\.\d{3})\d* +\d+ \S+\] (.*)/;
const chunkBytes = 2 ** 20;

/** Reads a lab autoscaler's log from its last `backlogBytes`. Returns a function that reads on from where it stopped. */
export async function followLog(
  { emit, clock }: Sight,
  file: string,
  backlogBytes: number,
): Promise<() => Promise<void>> {
  let position = Math.max(0, (await stat(file)).size - backlogBytes);
  // It says the same of a node in every loop.
  const lastNotes = new Map<string, { text: string; wallMs: number }>();

  function read(line: string): void {
    const [, month, day, hour, message] = header.exec(line) ?? [];
    const said = message === undefined ? [] : understand(message, "log");
    if (said.length === 0) return;
    // It writes local time, without a year.
    const inYear = (year: number): number => Date.parse(`${year}-${month}-${day}T${hour}`);
    const year = new Date(clock.wallMs()).getFullYear();
    const wallMs = inYear(year) > clock.wallMs() + 86_400_000 ? inYear(year - 1) : inYear(year);
    for (const event of said) {
      if (event.type === "note") {
        const [text, last] = [event.message.replace(/[\d.]+[mµn]?/g, ""), lastNotes.get(event.subject)];
        // This one it says of every node of a NodePool, however large.
        const repeatAfterMs = event.reason === "min-size" ? Infinity : 30_000;
        if (last?.text === text && wallMs - last.wallMs < repeatAfterMs) continue;
        lastNotes.set(event.subject, { text, wallMs });
      }
      emit({ ...event, at: Math.min(clock.time(), clock.time(wallMs)) });
    }
  }

  const buffer = Buffer.alloc(chunkBytes);
  return async () => {
    try {
      const handle = await open(file);
      for (let isFull = true; isFull;) {
        const { bytesRead } = await handle.read(buffer, 0, chunkBytes, position);
        isFull = bytesRead === chunkBytes;
        const length = buffer.subarray(0, bytesRead).lastIndexOf("\n") + 1 || (isFull ? bytesRead : 0);
        position += length;
        buffer.toString("utf8", 0, length).split("\n").forEach(read);
      }
      await handle.close();
    } catch (error) {
      emit({ type: "gap", source: "log", reason: messageOf(error), since: clock.time() });
    }
  };
}
