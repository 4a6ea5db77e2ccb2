import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Recorder } from "./recorder.js";
import { failedCallIn, isSimulated } from "./simulated-faults.js";
import { tail } from "./tail.js";

/** How Go's clients, and the API server's replies, word a call that got no answer. */
const unanswered =
  /context deadline exceeded|Client\.Timeout|i\/o timeout|handshake timeout|client connection lost|connection refused|connection reset by peer|request timed out|request did not complete within|response in the time allotted/;

/** What a line of a log says of a failed call, unless the scenario asked for that. `slowed` are the methods with a simulated latency. */
export function failureIn(line: string, slowed: ReadonlySet<string>): string | undefined {
  const call = failedCallIn(line);
  const isFailure = line.includes("rpc error: code")
    ? call && /DeadlineExceeded|Unavailable/.test(call.code) && !isSimulated(line, slowed.has(call.method))
    : unanswered.test(line);
  return isFailure ? line.replace(/^[IWE]\d{4} .*?\] /, "").slice(0, 300) : undefined;
}

/** Returns a function that reads on in the logs of the programs that act on a lab's cluster. Each call reports at most one line of each log. */
export async function followFailedCalls(
  recorder: Recorder,
  folder: string,
  slowed: ReadonlySet<string>,
): Promise<() => Promise<void>> {
  const files = (await readdir(folder)).filter((name) =>
    /^(autoscaler|scheduler|controller-manager|kwok-.*)\.log$/.test(name),
  );
  const told = new Set<string>();
  let since = 0;
  const readers = await Promise.all(
    files.map((name) =>
      tail(recorder, join(folder, name), 0, (line) => {
        const message = told.has(name) ? undefined : failureIn(line, slowed);
        if (message === undefined) return;
        told.add(name);
        recorder.emit({ type: "failed-call", program: basename(name, ".log"), message, since });
      }),
    ),
  );
  return async () => {
    const now = recorder.clock.time();
    await Promise.all(readers.map((read) => read()));
    told.clear();
    since = now;
  };
}
