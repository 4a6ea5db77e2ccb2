import type { z } from "zod";
import type { Progress } from "../../../base/progress.js";
import type { Fields } from "../../../base/yaml.js";
import type { Kind } from "../../../kube/objects.js";
import type { ObservedNodes } from "../../record/events.js";
import type { Workload } from "../workload/workload.js";
import type { Task } from "./task.js";

/** What a step has while the file is read. */
export interface Loading {
  /** The step's place in the file, for messages. */
  source: string;
  /** A path in the file, as one from the working directory. */
  pathOf: (name: string) => string;
  /** The workloads that earlier steps have applied and not deleted. */
  applied: Map<string, Workload>;
  /** Returns a workload with the scenario's changes. */
  change: (workload: Workload) => Workload;
  warn: Progress;
  /** How often this has been called with `key`, this time included. */
  count: (key: string) => number;
}

/** A step as it was read. What it declares is checked before the first one starts. */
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
  groups?: string[];
  zones?: string[];
  simulationPatch?: Fields;
  restartsAutoscaler?: boolean;
  /** For curves: the Unix times in their files at which they begin, each once. */
  replayed?: { dates: number[]; skipsStart: boolean };
  inner?: Step[];
  task: Task;
}

export type Step = Action & {
  type: string;
  source: string;
  name: string | undefined;
  /** The step is in no figure. */
  isSetup?: boolean;
  /** A step of the setup that runs with the autoscaler on. */
  isWarmUp?: boolean;
  /** The real cluster's nodes, in seconds from the step's start. */
  observed?: ObservedNodes;
};

export interface StepKind<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** Resolves files and names, so that a mistake in the last step is found before the first one runs. */
  resolve(written: z.output<Schema>, loading: Loading): Action | Promise<Action>;
}

export const defineStep = <Schema extends z.ZodType>(kind: StepKind<Schema>): StepKind<Schema> => kind;

/** The steps, with those that others hold. */
export const allSteps = (steps: Step[]): Step[] =>
  steps.flatMap((step) => [step, ...allSteps(step.inner ?? [])]);
