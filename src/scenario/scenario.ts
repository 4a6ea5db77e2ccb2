import { basename, dirname, extname, isAbsolute, join } from "node:path";
import { readFiles } from "../config/documents.js";
import type { Input } from "../config/documents.js";
import { defaultConfigMap } from "../config/keys.js";
import { check } from "../config/schema.js";
import { flattenLists, parseDocuments } from "../config/yaml.js";
import type { Fields, Source } from "../config/yaml.js";
import { InputError } from "../errors.js";
import { readSource } from "../read-source.js";
import { figureNames } from "../report/figures.js";
import type { FigureName } from "../report/figures.js";
import { findNamed, idOf, parseWorkload, resized, sizeOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import { conditionNames, scenarioSchema } from "./schema.js";
import type { Bounds, Wait, WrittenStep } from "./schema.js";

export type Action =
  | { type: "apply"; workloads: Workload[] }
  | { type: "scale"; workload: Workload; from: number; to: number; overMs: number }
  | { type: "delete"; workload: Workload }
  | { type: "scaleGroup"; group: string; to: number }
  | { type: "simulation"; patch: Fields }
  | { type: "restartAutoscaler" }
  | { type: "wait"; wait: Wait }
  | { type: "sleep"; ms: number };

export type Step = Action & { title: string; source: string };

export interface Scenario {
  file: string;
  name: string;
  /** Absent if the scenario takes the groups that are there: a lab's examples, or the cluster's own. */
  input: Input | undefined;
  simulation: Fields | undefined;
  /** Absent if it runs without an autoscaler. */
  autoscalerFlags: string[] | undefined;
  autoscalerVersion: string | undefined;
  steps: Step[];
  thresholds: (Bounds & { figure: FigureName })[];
}

const maxSteps = 10_000;

export function describeBounds({ min, max }: Bounds): string {
  if (min === max) return `${min}`;
  return min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `${min} to ${max}`;
}

/** Resolves files and names, so that a mistake in the last step is found before the first one runs. */
async function resolveStep(
  step: WrittenStep,
  source: string,
  applied: Map<string, Workload>,
  read: (file: string) => Promise<Source>,
): Promise<Step> {
  const find = (reference: string): Workload => findNamed(reference, [...applied.values()], source);
  const resize = step.ramp ?? (step.scale && { ...step.scale, over: 0 });
  if (step.apply !== undefined) {
    const workloads: Workload[] = [];
    for (const entry of [step.apply].flat()) {
      const file = typeof entry === "string" ? await read(entry) : undefined;
      for (const document of flattenLists(file ? parseDocuments(file) : [entry]))
        workloads.push(parseWorkload(document, file?.name ?? source, "default"));
    }
    if (workloads.length === 0) throw new InputError(`${source}: apply holds no manifest; add one.`);
    for (const workload of workloads) applied.set(idOf(workload), workload);
    return {
      type: "apply",
      workloads,
      source,
      title: `apply ${workloads
        .slice(0, 6)
        .map(({ name }) => name)
        .join(", ")}`,
    };
  }
  if (resize) {
    const workload = find(resize.workload);
    const [from, { to, over: overMs }] = [sizeOf(workload), resize];
    if (from === undefined)
      throw new InputError(
        `${source}: ${idOf(workload)} has no replicas to scale; use a Deployment or a pool.`,
      );
    applied.set(idOf(workload), resized(workload, to));
    return {
      type: "scale",
      workload,
      from,
      to,
      overMs,
      source,
      title: `${step.ramp ? "ramp" : "scale"} ${workload.name} to ${to}`,
    };
  }
  if (step.delete !== undefined) {
    const workload = find(step.delete);
    applied.delete(idOf(workload));
    return { type: "delete", workload, source, title: `delete ${workload.name}` };
  }
  if (step.wait) {
    const { wait } = step;
    const parts = conditionNames.flatMap((name) =>
      wait[name] ? [`${name} ${describeBounds(wait[name])}`] : [],
    );
    return {
      type: "wait",
      wait,
      source,
      title: `wait for ${parts.join(", ")}${wait.group ? ` in ${wait.group}` : ""}`,
    };
  }
  if (step.scaleGroup)
    return {
      type: "scaleGroup",
      ...step.scaleGroup,
      source,
      title: `scale group ${step.scaleGroup.group} to ${step.scaleGroup.to}`,
    };
  if (step.simulation)
    return {
      type: "simulation",
      patch: step.simulation,
      source,
      title: `change the simulation: ${JSON.stringify(step.simulation)}`,
    };
  if (step.sleep !== undefined)
    return { type: "sleep", ms: step.sleep, source, title: `sleep ${step.sleep / 1000} s` };
  return { type: "restartAutoscaler", source, title: "restart the autoscaler" };
}

export async function loadScenario(file: string): Promise<Scenario> {
  const [document, ...others] = parseDocuments(await readSource(file));
  if (document === undefined) throw new InputError(`${file}: is empty; a scenario needs at least steps.`);
  if (others.length > 0)
    throw new InputError(
      `${file}: holds several documents; put manifests under an apply step, or in a file that it names.`,
    );
  const written = check(scenarioSchema, document, file, { keepNulls: true });
  const read = (name: string): Promise<Source> =>
    readSource(isAbsolute(name) ? name : join(dirname(file), name));

  const { files = [], config, templates = [], simulation } = written.provider ?? {};
  const sources = await Promise.all(files.map(read));
  const inline = config ? [config, ...templates] : templates;
  if (inline.length > 0) sources.push({ name: `${file}: provider`, text: JSON.stringify(inline) });

  const steps: Step[] = [];
  const applied = new Map<string, Workload>();
  for (const [index, { repeat, ...single }] of written.steps.entries()) {
    for (let round = 0; round < (repeat?.times ?? 1); round++) {
      for (const step of repeat?.steps ?? [single])
        steps.push(await resolveStep(step, `${file}: steps[${index}]`, applied, read));
      if (steps.length > maxSteps)
        throw new InputError(
          `${file}: steps: more than the limit of ${maxSteps} once repeated; lower times.`,
        );
    }
  }
  const restart = steps.find(({ type }) => type === "restartAutoscaler");
  if (restart && written.autoscaler === false)
    throw new InputError(`${restart.source}: there is no autoscaler to restart; remove "autoscaler: false".`);

  const flags = written.autoscaler === false ? undefined : (written.autoscaler?.flags ?? []);
  const asArgs = ([name, value]: [string, string | string[]]): string[] =>
    [value].flat().map((each) => `--${name.replace(/^-+/, "")}=${each}`);
  return {
    file,
    name: written.name ?? basename(file, extname(file)),
    input: sources.length > 0 ? readFiles(sources, defaultConfigMap) : undefined,
    simulation,
    autoscalerFlags:
      flags === undefined || Array.isArray(flags) ? flags : Object.entries(flags).flatMap(asArgs),
    autoscalerVersion: written.autoscaler ? written.autoscaler.version : undefined,
    steps,
    thresholds: figureNames.flatMap((figure) =>
      written.thresholds?.[figure] ? [{ figure, ...written.thresholds[figure] }] : [],
    ),
  };
}
