import type { EventEmitter } from "node:events";
import type { Progress } from "../../../base/progress.js";
import type { Input } from "../../../cloud/config/documents.js";
import { History } from "../../judge/history/history.js";
import type { Emit } from "../../record/events.js";
import { Clock } from "../clock/clock.js";
import type { Observer } from "../observe/observer.js";
import type { Target } from "../target/target.js";
import { WorkloadSet } from "../workloads/workload-set.js";

export interface RunContext {
  target: Target;
  clock: Clock;
  history: History;
  emit: Emit;
  /** Says "event" after each that the history has taken. */
  events: EventEmitter;
  workloads: WorkloadSet;
  /** The provider's configuration as the steps so far have left it. */
  provider: { input: Input };
  observer: Observer;
  progress: Progress;
  signal: AbortSignal;
}
