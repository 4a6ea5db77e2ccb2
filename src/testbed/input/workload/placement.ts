import { stringify } from "csv-stringify/sync";
import { InputError } from "../../../base/errors.js";
import { readWholeCount } from "../trace/cells.js";
import { readRows } from "../trace/csv.js";

const states = ["cordoned", "scale-down-disabled"] as const;
export type NodeState = (typeof states)[number];

/** One node of a placement file. Any node of its group, template and zone can stand for it. */
export interface PlacedNode {
  name: string;
  group: string;
  /** Empty for a group without offerings. */
  template: string;
  zone: string;
  states: NodeState[];
  /** A change has given its group other nodes, so the scheduler places its pods. */
  isReplaced?: boolean;
  /** `ordinal` picks one pod of a StatefulSet. A pod that `isUnready` never becomes Ready. */
  pods: { workload: string; count: number; ordinal?: number; isUnready?: true }[];
}

const columns = ["node", "group", "template", "zone", "state", "workload", "pods", "ordinal", "ready"];

export function placementText(nodes: PlacedNode[]): string {
  const rows = nodes.flatMap(({ name, group, template, zone, states: own, pods }) => {
    const node = [name, group, template, zone, own.join(" ")];
    return pods.length > 0
      ? pods.map(({ workload, count, ordinal, isUnready }) => [
          ...node,
          workload,
          count,
          ordinal,
          isUnready && "false",
        ])
      : [[...node, "", "", "", ""]];
  });
  return stringify([columns, ...rows], { escape_formulas: true });
}

function readStates(text: string): NodeState[] | Error {
  const words = text.split(/ +/);
  const known = states.filter((state) => words.includes(state));
  return known.length === words.length
    ? known
    : new Error(`is not a state; write ${states.join(", ")}, or both.`);
}

const readReady = (text: string): boolean | Error =>
  /^(true|false)$/i.test(text)
    ? /^t/i.test(text)
    : new Error("is not true or false; write one, or leave it empty.");

export async function readPlacement(file: string): Promise<PlacedNode[]> {
  const nodes = new Map<string, PlacedNode>();
  const required = ["node", "group", "workload"].map((column) => [column]);
  for await (const row of readRows(file, required, "Use the placement.csv that import wrote.")) {
    const text = (column: string): string => row.read([column], String) ?? "";
    const filled = (column: string): string =>
      text(column) || row.refuse(column, "is empty; fill it in, or remove the row.");
    const own = {
      name: filled("node"),
      group: filled("group"),
      template: text("template"),
      zone: text("zone"),
    };
    const node = nodes.get(own.name) ?? { ...own, states: [], pods: [] };
    nodes.set(own.name, node);
    for (const column of ["group", "template", "zone"] as const)
      if (node[column] !== own[column])
        row.refuse(column, `an earlier row gives this node "${node[column]}"; make them agree.`);
    node.states = [...new Set([...node.states, ...(row.read(["state"], readStates) ?? [])])];
    const [count = 1, ordinal] = [row.read(["pods"], readWholeCount), row.read(["ordinal"], readWholeCount)];
    const isUnready = row.read(["ready"], readReady) === false || undefined;
    if (text("workload")) node.pods.push({ workload: text("workload"), count, ordinal, isUnready });
  }
  if (nodes.size === 0) throw new InputError(`${file}: has a header but no row.`);
  return [...nodes.values()];
}
