import { InputError } from "../../../base/errors.js";
import { nearest } from "../../../base/nearest.js";
import type { History } from "../history/history.js";
import { explainAutoscaler } from "./cluster.js";
import { inDumpNames, labNamesOf } from "./dump-names.js";
import { explainGroups, explainRemainingNodes, explainWaitingPods } from "./explain.js";
import type { Explanation } from "./explanation.js";
import { explainGroup } from "./group.js";
import { extraNodeReasons } from "./needless.js";
import { explainNode } from "./node.js";
import { explainPod } from "./pod.js";
import { explainWorkload, workloadsOf } from "./workload.js";

const shortKinds: Record<string, string> = {
  po: "pod",
  no: "node",
  deploy: "deployment",
  sts: "statefulset",
  ds: "daemonset",
  cronjob: "job",
};
const form =
  /^(?:(pod|node|group|workload|deployment|statefulset|daemonset|job|cronjob)s?|(po|no|deploy|sts|ds))(?:\.apps|\.batch)?\/(.+)$/is;

export const isSubject = (text: string): boolean => form.test(text);

function explainInstance(
  { cloud: { instances } }: History,
  subject: string,
  name: string,
): Explanation | undefined {
  const instance = name.replace(/^kwok:/, "");
  const fate = Object.values(instances).find(({ examples }) => Object.hasOwn(examples, instance))?.examples[
    instance
  ];
  return fate === undefined
    ? undefined
    : {
        subject,
        summary: `Instance ${instance} has no Node.`,
        reasons: [{ by: "provider", code: "no-node", message: fate }],
      };
}

function unseen(what: string, name: string, subjects: string[]): InputError {
  const byName = new Map(
    subjects.map((each) => [name.includes("/") ? each.replace(/.*?\//, "") : each.replace(/.*\//, ""), each]),
  );
  const close = byName.get(nearest(name, byName.keys()) ?? "");
  return new InputError(`${what}${close ? `; the nearest is ${close}` : ""}.`);
}

function explainNamed(history: History, subject: string | undefined): Explanation[] {
  if (subject === undefined)
    return [...explainWaitingPods(history), ...explainRemainingNodes(history), ...explainGroups(history)];
  const { pods, nodes, groups } = history.cluster;
  const workloads = workloadsOf(history);
  const labNames = labNamesOf(history);
  const [, long, short, name = subject] = form.exec(subject) ?? [];
  const written = (long ?? short)?.toLowerCase();
  const kind = shortKinds[written ?? ""] ?? written;
  const subjectsOf = (prefix: string, known: Map<string, unknown>): string[] =>
    [...known.keys()].map((key) => `${prefix}/${key}`);
  const nodeSubjects = (): string[] => [...subjectsOf("node", labNames), ...subjectsOf("node", nodes)];
  const refuse = (subjects: string[]): InputError =>
    unseen(`No ${written} "${name}" was seen`, name, subjects);
  if (kind === undefined)
    throw unseen(
      `"${subject}": write deployment/NAME, pod/NAMESPACE/NAME, node/NAME or group/ID`,
      subject.replace(/.*\//, ""),
      [...nodeSubjects(), ...subjectsOf("group", groups), ...workloads.map((each) => each.subject)],
    );
  if (kind === "pod") {
    const pod = pods.get(name) ?? pods.get(`default/${name}`);
    if (pod) return [explainPod(history, pod)];
    throw refuse([...subjectsOf("pod", pods), ...workloads.map((each) => each.subject)]);
  }
  if (kind === "node") {
    const node = nodes.get(labNames.get(name) ?? name);
    if (node) {
      const { reasons, ...rest } = explainNode(history, node);
      return [{ ...rest, reasons: [...extraNodeReasons(history, node), ...reasons] }];
    }
    const explanation = explainInstance(history, subject, name);
    if (explanation) return [explanation];
    throw refuse(nodeSubjects());
  }
  if (kind === "group") {
    const group = groups.get(name);
    if (group) return [explainGroup(history, group)];
    throw refuse(subjectsOf("group", groups));
  }
  const [match, second] = workloads.filter(
    (each) =>
      (kind === "workload" || each.kind === "workload" || each.kind === kind) &&
      `/${each.path}`.endsWith(`/${name}`),
  );
  if (match && second)
    throw new InputError(`"${subject}" is ambiguous; write ${match.subject} or ${second.subject}.`);
  if (match) return explainWorkload(history, match);
  throw refuse(workloads.map((each) => each.subject));
}

/** A pod, a node, a group or a workload, as kubectl would name it; without one, everything that is waiting or still there. */
export const explainSubject = (history: History, subject: string | undefined): Explanation[] =>
  inDumpNames(history, [...explainNamed(history, subject), ...explainAutoscaler(history)]);
