// The entry point of a detached lab's supervisor; see lab/detach.ts.
import { once } from "node:events";
import { messageOf } from "../base/errors.js";
import { supervise } from "../testbed/run/lab/supervisor.js";
import type { LabPlan } from "../testbed/run/lab/supervisor.js";
import { interruptSignal } from "./interrupt.js";
import { progress } from "./output.js";

const signal = interruptSignal();
const [plan] = (await once(process, "message")) as [LabPlan];
try {
  // The callback takes the error of a parent that has gone.
  await supervise({
    ...plan,
    keep: true,
    signal,
    progress,
    onReady: ({ info }) => void process.send?.(info, undefined, undefined, () => {}),
  });
} catch (error) {
  progress(`error: ${messageOf(error)}`);
  process.exitCode = 1;
}
process.exit();
