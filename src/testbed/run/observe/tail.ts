import { open, stat } from "node:fs/promises";
import { messageOf } from "../../../base/errors.js";
import type { Recorder } from "./recorder.js";

const chunkBytes = 2 ** 20;

/** Reads a lab's log from its last `backlogBytes`. Returns a function that reads on from where it stopped. */
export async function tail(
  { emit, clock }: Recorder,
  file: string,
  backlogBytes: number,
  read: (line: string) => void,
): Promise<() => Promise<void>> {
  let position = Math.max(0, (await stat(file)).size - backlogBytes);
  if (backlogBytes > 0 && position > 0) {
    emit({ type: "gap", source: "log", reason: "only its end is read", since: -Infinity });
    emit({ type: "gap-end", source: "log" });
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
