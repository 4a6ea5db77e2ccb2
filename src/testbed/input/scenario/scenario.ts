import { basename, extname, isAbsolute, join } from "node:path";
import { checkPriorities } from "../../../autoscaler/priorities.js";
import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import { readSource } from "../../../base/read-source.js";
import { check } from "../../../base/schema.js";
import { parseDocuments } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import { readFiles } from "../../../cloud/config/documents.js";
import type { Input } from "../../../cloud/config/documents.js";
import { defaultConfigMap } from "../../../cloud/config/keys.js";
import type { Bounds } from "../../judge/gate/bounds.js";
import type { RelativeThreshold } from "../../judge/gate/relative.js";
import { WorkloadChanger } from "../changes/workloads.js";
import { withPrices } from "../prices/apply-prices.js";
import type { Guess } from "../prices/apply-prices.js";
import type { PriceList } from "../prices/price-list.js";
import { applyValues } from "../values/apply-values.js";
import type { AppliedValues } from "../values/apply-values.js";
import { readValues } from "../values/values-file.js";
import { figureNamesOf } from "../workload/workload.js";
import { checkCaveats } from "./caveats.js";
import { appliedBy, excerptOf } from "./excerpt.js";
import { withGroupChanges } from "./group-changes.js";
import { withObserved } from "./observed.js";
import { overridesOf, withOverrides } from "./override.js";
import type { OverrideOptions } from "./override.js";
import { resolveScheduler } from "./scheduler.js";
import { argsOf, directoryOf, scenarioSchema } from "./schema.js";
import type { WrittenStep } from "./schema.js";
import { checkBranches } from "./series.js";
import { clockStep } from "./start-time.js";
import { stepKinds } from "./step-table.js";
import { allSteps } from "./step.js";
import type { Loading, Step, StepKind } from "./step.js";
import { parallel } from "./steps/parallel.js";
import { place as placeStep } from "./steps/place.js";
import { resolveThresholds } from "./thresholds.js";
import type { FigurePath } from "./thresholds.js";
import { valuesOverrides } from "./values-option.js";
import { splitWarmUp } from "./warm-up.js";

export interface Scenario {
  file: string;
  name: string;
  /** Absent if the scenario takes the groups that are there: a lab's examples, or the cluster's own. */
  input: Input | undefined;
  guesses: Guess[];
  prices: PriceList;
  simulation: Fields | undefined;
  /** Absent if it runs without an autoscaler. */
  autoscalerFlags: string[] | undefined;
  autoscalerVersion: string | undefined;
  /** The priority expander's ConfigMap. */
  priorities: Record<string, string[]> | undefined;
  /** Set if those three come from the autoscaler chart's values. */
  values: AppliedValues | undefined;
  /** Its KubeSchedulerConfiguration, if that is not the stock one. */
  scheduler: Fields | undefined;
  /** Absent if the file names none. */
  speed: number | "auto" | undefined;
  /** No loop of the autoscaler's is left out, even if it can decide nothing. */
  everyLoop: boolean;
  /** The cluster's time as the steps begin, as from Date.now(). Absent for the machine's. */
  startAt: number | undefined;
  /** Those of the setup come first. */
  steps: Step[];
  /** By workload id, the name that its figures go by. */
  workloadNames: Map<string, string>;
  measureFrom: string | undefined;
  thresholds: (FigurePath & Bounds)[];
  /** Only a sweep can judge these. */
  relativeThresholds: RelativeThreshold[];
  /** The files that it names: as written, and as paths from the working directory. */
  files: Map<string, string>;
  warnings: string[];
  /** Why its figures will be untrusted. Each is among the warnings too. */
  doubts: string[];
  /** Where import found the model unlike its dump. */
  differences: { check: string; note: string }[];
}

const maxSteps = 10_000;

async function resolveSteps(
  list: WrittenStep[],
  place: string,
  loading: Omit<Loading, "source">,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const [index, { name, repeat, parallel: sides, ...action }] of list.entries()) {
    const source = `${place}[${index}]`;
    const first = steps.length;
    for (const [type, written] of Object.entries(action)) {
      const kind: StepKind = type === "place" ? placeStep : stepKinds[type as keyof typeof stepKinds];
      steps.push({ ...(await kind.resolve(written, { ...loading, source })), type, source, name });
    }
    if (sides) {
      const branches: Step[][] = [];
      for (const [side, branch] of sides.entries())
        branches.push(await resolveSteps([branch].flat(), `${source}.parallel[${side}]`, loading));
      checkBranches(branches, source);
      steps.push({ ...parallel(branches), type: "parallel", source, name });
    }
    for (let round = 0; repeat && round < repeat.times; round++) {
      steps.push(...(await resolveSteps(repeat.steps, `${source}.repeat.steps`, loading)));
      if (steps.reduce((sum, { inner = [] }) => sum + 1 + inner.length, 0) > maxSteps)
        throw new InputError(`${place}: more than the limit of ${maxSteps} once repeated; lower times.`);
    }
    if (repeat && name && steps[first]) steps[first].name = name;
  }
  return steps;
}

export async function readScenarioDocument(file: string): Promise<unknown> {
  const [document, ...others] = parseDocuments(await readSource(file));
  if (document === undefined) throw new InputError(`${file}: is empty; a scenario needs at least steps.`);
  if (others.length > 0)
    throw new InputError(
      `${file}: holds several documents; put manifests under an apply step, or in a file that it names.`,
    );
  return document;
}

export async function resolveScenario(document: unknown, file: string): Promise<Scenario> {
  const written = check(scenarioSchema, document, file, { keepNulls: true });
  const named = new Map<string, string>();
  function fileAt(name: string): string {
    const path = isAbsolute(name) ? name : join(directoryOf(written, file), name);
    named.set(name, path);
    return path;
  }

  const { files = [], config, templates = [], prices: priceFile, simulation } = written.provider ?? {};
  const sources = await Promise.all(files.map((name) => readSource(fileAt(name))));
  const inline = config ? [config, ...templates] : templates;
  if (inline.length > 0) sources.push({ name: `${file}: provider`, text: JSON.stringify(inline) });

  const warnings = new Set<string>();
  const counts = new Map<string, number>();
  const warn = (warning: string): void => void warnings.add(warning);
  const changer = new WorkloadChanger(written.changes ?? {}, `${file}: changes`, warn);
  const loading: Omit<Loading, "source"> = {
    pathOf: fileAt,
    applied: new Map(),
    count: (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 1,
    change: (workload) => changer.change(workload),
    warn,
  };
  const given = sources.length > 0 ? readFiles(sources, defaultConfigMap) : undefined;
  if (priceFile !== undefined && !given)
    throw new InputError(`${file}: provider.prices: there are no groups to price; add provider.files.`);
  const { input, guesses, prices } =
    given && priceFile !== undefined
      ? await withPrices(given, fileAt(priceFile), warn)
      : { input: given, guesses: [], prices: new Map() as PriceList };
  const setup = await resolveSteps(written.setup ?? [], `${file}: setup`, loading);
  const early = allSteps(setup).find(
    ({ restartsAutoscaler, task }) => restartsAutoscaler ?? (task.do === "wait" && task.isSettled),
  );
  if (early)
    throw new InputError(`${early.source}: the autoscaler has not started yet; move this under steps.`);
  const { startAt, measureFrom, speed, observed, excerpt } = written;
  const listed = await resolveSteps(written.steps, `${file}: steps`, loading);
  const { warming, measured: whole } = splitWarmUp(written.warmUp ?? undefined, setup, listed, file);
  setup.push(...warming);
  const bare = excerpt ? excerptOf(whole, excerpt.to / 1000) : whole;
  if (excerpt?.after) {
    const applied = appliedBy([...setup, ...bare].map(({ task }) => task));
    bare.push(...(await resolveSteps(excerpt.after, `${file}: excerpt.after`, { ...loading, applied })));
  }
  changer.checkNames();
  const measured =
    observed === undefined ? bare : await withObserved(bare, fileAt(observed), startAt, loading.warn);
  if (startAt !== undefined) setup.push(clockStep(startAt, [...setup, ...measured], file));
  const steps = [...setup.map((step) => ({ ...step, isSetup: true, changesLoad: false })), ...measured];
  const all = allSteps(steps);
  const restart = all.find(({ restartsAutoscaler }) => restartsAutoscaler);
  if (restart && written.autoscaler === false)
    throw new InputError(`${restart.source}: there is no autoscaler to restart; remove "autoscaler: false".`);

  const names = steps.flatMap(({ name }) => name ?? []);
  if (measureFrom !== undefined && !names.includes(measureFrom))
    throw new InputError(
      `${file}: measureFrom: no step is named "${measureFrom}"; ${names.length > 0 ? `the nearest is "${nearest(measureFrom, names)}"` : "give one that name"}.`,
    );
  const doubts = checkCaveats(steps, written, file, loading.warn);
  const differences = Object.entries(written.differences ?? {}).flatMap(([key, note]) =>
    note ? { check: key, note } : [],
  );
  for (const { check: key, note } of differences)
    loading.warn(`${file}: differences.${key}: the figures that this can move will be untrusted: ${note}`);
  const workloadNames = figureNamesOf(all.flatMap(({ workloads = [] }) => workloads));
  const { absolute, relative } = resolveThresholds(
    written.thresholds ?? {},
    steps,
    workloadNames,
    `${file}: thresholds`,
    loading.warn,
  );

  const autoscaler = written.autoscaler === false ? undefined : (written.autoscaler ?? {});
  const { version, priorities, values } = autoscaler ?? {};
  checkPriorities(priorities, `${file}: autoscaler.priorities`);
  const own = { flags: argsOf(autoscaler?.flags), version, priorities, input };
  const configured =
    values === undefined
      ? { ...own, values }
      : applyValues(await readValues(values, fileAt), own, loading.warn);
  const model = { input: configured.input, guesses, prices, simulation, steps };
  return {
    file,
    name: written.name ?? basename(file, extname(file)),
    ...withGroupChanges(model, written.changes ?? {}, file, warn),
    autoscalerFlags: autoscaler && configured.flags,
    autoscalerVersion: configured.version,
    priorities: configured.priorities,
    values: configured.values,
    scheduler: await resolveScheduler(written.scheduler ?? {}, loading),
    speed,
    everyLoop: written.everyLoop ?? false,
    startAt,
    workloadNames,
    measureFrom,
    thresholds: absolute,
    relativeThresholds: relative,
    files: named,
    warnings: [...warnings],
    doubts,
    differences,
  };
}

export interface LoadOptions extends OverrideOptions {
  /** A file of the autoscaler chart's values. It goes over the scenario, and `set` over it. */
  values?: string;
}

export async function loadScenario(file: string, options: LoadOptions = {}): Promise<Scenario> {
  const document = await readScenarioDocument(file);
  const { byPath, warnings } = await valuesOverrides([options.values ?? []].flat(), document, file);
  const overrides = [...[...byPath.values()].flat(), ...overridesOf(options)];
  const scenario = await resolveScenario(withOverrides(document, overrides), file);
  return { ...scenario, warnings: [...warnings, ...scenario.warnings] };
}
