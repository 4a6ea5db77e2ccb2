import type { z } from "zod";
import type { Progress } from "../../../base/progress.js";
import type { Fields } from "../../../base/yaml.js";
import type { Input } from "../../../cloud/config/documents.js";
import type { Kind } from "../../../kube/objects.js";
import type { History } from "../../judge/history/history.js";
import type { Emit } from "../../record/events.js";
import type { Clock } from "../../run/clock.js";
import type { Target } from "../../run/target/target.js";
import type { WorkloadSet } from "../../run/workloads/workload-set.js";
import type { Workload } from "../workload/workload.js";

/** What a step has while the file is read. */
export interface Loading {
  /** The step's place in the file, for messages. */
  source: string;
  /** A path in the file, as one from the working directory. */
  pathOf: (name: string) => string;
  /** The workloads that earlier steps have applied and not deleted. */
  applied: Map<string, Workload>;
  warn: Progress;
  /** How often this has been called with `key`, this time included. */
  count: (key: string) => number;
}

export interface RunContext {
  target: Target;
  clock: Clock;
  history: History;
  emit: Emit;
  workloads: WorkloadSet;
  /** The provider's configuration as the steps so far have left it. */
  provider: { input: Input };
  /** Reads the metrics, the log and the status now. */
  poll: () => Promise<void>;
  signal: AbortSignal;
}

/** A step that is ready to run. What it declares is checked before the first one starts. */
export interface Action {
  title: string;
  /** Such a step begins a phase. */
  changesLoad?: boolean;
  /** How long it lasts by the clock, in simulated seconds. */
  seconds?: number;
  workloads?: Workload[];
  /** Beside those of its workloads: the kinds that it creates, and the names that its pods' figures go by. */
  kinds?: Kind[];
  podOwners?: string[];
  hasGpuPods?: boolean;
  groups?: string[];
  zones?: string[];
  simulationPatch?: Fields;
  restartsAutoscaler?: boolean;
  inner?: Step[];
  perform(context: RunContext): Promise<void>;
}

export type Step = Action & { type: string; source: string; name: string | undefined };

export interface StepKind<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** Resolves files and names, so that a mistake in the last step is found before the first one runs. */
  resolve(written: z.output<Schema>, loading: Loading): Action | Promise<Action>;
}

export const defineStep = <Schema extends z.ZodType>(kind: StepKind<Schema>): StepKind<Schema> => kind;

/** The steps, with those that others hold. */
export const allSteps = (steps: Step[]): Step[] =>
  steps.flatMap((step) => [step, ...allSteps(step.inner ?? [])]);
