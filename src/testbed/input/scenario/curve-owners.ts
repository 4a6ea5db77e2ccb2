import { InputError } from "../../../base/errors.js";
import { someOf } from "../../../base/wording.js";
import { groupBy } from "../../../base/order.js";
import type { FileCurve } from "../trace/curve-file.js";
import { describeLabels, workloadIn } from "../trace/prometheus-reply.js";
import { idOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import type { Loading } from "./step.js";
import type { ExternalSeries, Point } from "./task.js";

/** An exporter that restarts, or has a twin, gives one workload several series. */
function joined([first, ...others]: [FileCurve, ...FileCurve[]], workload: Workload, file: string): Point[] {
  if (others.length === 0) return first.samples;
  const byTime = new Map(first.samples);
  for (const { labels, samples } of others)
    for (const [at, value] of samples) {
      if ((byTime.get(at) ?? value) !== value)
        throw new InputError(
          `${file}: two series give ${idOf(workload)} different values, one of them ${describeLabels(labels)}. Keep one for each workload, with sum by (namespace, deployment) or max by.`,
        );
      byTime.set(at, value);
    }
  return [...byTime].sort((a, b) => a[0] - b[0]);
}

export interface Owners<Subject> {
  /** What the step names. Without it, each series names its workload. */
  subject: Subject | undefined;
  canFollow: (workload: Workload) => boolean;
}

/** Gives each series of a file to the workload that its labels name. A lone one goes to the step's `subject`. */
export function assignCurves<Subject extends Workload | ExternalSeries>(
  curves: FileCurve[],
  { subject, canFollow }: Owners<Subject>,
  file: string,
  { applied, source, warn }: Loading,
): [Subject | Workload, Point[]][] {
  const [lone, second] = curves;
  if (subject && lone && !second) return [[subject, lone.samples]];
  if (subject && "metric" in subject)
    throw new InputError(
      `${file}: a metric takes exactly one series; narrow the query, or wrap it in sum().`,
    );

  const byName = groupBy([...applied.values()].filter(canFollow), ({ name }) => name);
  function ownerOf({ labels }: FileCurve): Workload | undefined {
    const named = workloadIn(labels);
    if (!named)
      throw new InputError(
        `${file}: ${second ? `the series ${describeLabels(labels)} has` : "has"} no label deployment, statefulset or workload to say whose it is. Give ${source} a workload and exactly one series, or keep those labels in the query.`,
      );
    const [match, rival] = (byName.get(named.name) ?? []).filter(
      ({ kind, namespace }) =>
        kind.toLowerCase() === (named.kind ?? kind).toLowerCase() &&
        namespace === (named.namespace ?? namespace),
    );
    if (match && rival)
      throw new InputError(
        `${file}: the series ${describeLabels(labels)} fits ${idOf(match)} and ${idOf(rival)}; keep namespace in the query.`,
      );
    return subject && match !== subject ? undefined : match;
  }
  const byOwner = groupBy(curves, ownerOf);
  const strays = (byOwner.get(undefined) ?? []).map(({ labels }) =>
    idOf({ kind: "", namespace: undefined, name: "", ...workloadIn(labels) }),
  );
  const whose = subject ? idOf(subject as Workload) : "a workload that an earlier step applies";
  if (strays.length === curves.length)
    throw new InputError(
      `${file}: no series is of ${whose}; they are of ${someOf(strays, 10)}. Check the query.`,
    );
  if (strays.length > 0) warn(`${file}: left out, as they are not of ${whose}: ${someOf(strays, 10)}`);

  const assigned = [...byOwner].flatMap(([owner, own]): [Workload, Point[]][] =>
    owner ? [[owner, joined(own, owner, file)]] : [],
  );
  const spanOf = (samples: Point[]): number => (samples.at(-1)?.[0] ?? 0) - (samples[0]?.[0] ?? 0);
  const longest = curves.reduce((most, { samples }) => Math.max(most, spanOf(samples)), 0);
  const short = assigned.filter(([, samples]) => spanOf(samples) < longest).map(([owner]) => idOf(owner));
  if (short.length > 0)
    warn(`${file}: these begin late or end early, and meanwhile stay as they are: ${someOf(short, 10)}`);
  return assigned;
}
