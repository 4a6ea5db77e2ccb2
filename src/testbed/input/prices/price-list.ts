import { stringify } from "csv-stringify/sync";
import { InputError } from "../../../base/errors.js";
import { countGpus, parseAmounts, parseQuantity } from "../../../base/quantity.js";
import { keys } from "../../../cloud/config/keys.js";
import type { StringMap } from "../../../kube/node.js";
import { clouds } from "../clouds/clouds.js";
import { readNumber, readWholeCount } from "../trace/cells.js";
import { readRows } from "../trace/csv.js";
import type { Row } from "../trace/csv.js";

export interface PriceKey {
  instanceType: string;
  capacityType: "on-demand" | "spot";
}

export interface PriceRow extends PriceKey {
  pricePerHour: number;
  /** "dump" is a price that the nodes carried. */
  source: "guessed" | "dump" | "given";
  /** The row's price differs from the price that import wrote. */
  isEdited: boolean;
  /** In cores and bytes. It makes the row a type that a group can change to. */
  size?: { cpu: number; memory: number; gpus?: number; pods?: number };
}

export type PriceList = Map<string, PriceRow>;

/** The labels that say how a node is paid for. Those named here are a custom among users, and no cloud's. */
export const capacityTypeLabels = new Set([
  "lifecycle",
  "node-lifecycle",
  "node.kubernetes.io/lifecycle",
  ...clouds.flatMap((cloud) => cloud.capacityTypeLabels ?? []),
]);

const saysSpot = ([key, value]: [string, string]): boolean =>
  capacityTypeLabels.has(key) &&
  (/spot|preempt|interruptible/.test(key) ? value !== "false" : /spot|preempt/i.test(value));

/** A node that names no type goes by its size. */
export function priceKeyOf(labels: StringMap, capacity: StringMap): PriceKey {
  const amounts = parseAmounts(capacity);
  const gpus = countGpus(amounts);
  const size = `${Math.ceil(amounts.get("cpu") ?? 0)}cpu-${Math.round((amounts.get("memory") ?? 0) / 2 ** 30)}Gi${gpus ? `-${gpus}gpu` : ""}`;
  return {
    instanceType: labels[keys.instanceType] || size,
    capacityType: Object.entries(labels).some(saysSpot) ? "spot" : "on-demand",
  };
}

export const nameOfKey = ({ instanceType, capacityType }: PriceKey): string =>
  `${instanceType} ${capacityType}`;

/** The column `imported` repeats the price, which is how an edit is told from a guess. */
export function priceListText(rows: PriceRow[]): string {
  const sizeColumns = rows.some(({ size }) => size) ? ["cpu", "memory", "gpus", "pods"] : [];
  return stringify(
    rows.map(({ size, ...row }) => ({
      ...row,
      ...size,
      imported: row.pricePerHour,
      memory: size && `${size.memory / 2 ** 30}Gi`,
    })),
    {
      header: true,
      columns: ["instanceType", "capacityType", "pricePerHour", "source", "imported", ...sizeColumns],
      escape_formulas: true,
    },
  );
}

function readPrice(written: string): number | Error {
  // No node costs thousands an hour, so a lone comma or point is a decimal mark.
  const price = readNumber(
    written.replace(/^[$€£] ?|[ \u00a0]?[$€£]$/, "").replace(/^(\d+),(\d+)$/, "$1.$2"),
    true,
  );
  return price || new Error("is not a price above 0; write one such as 0.192.");
}

const readCapacityType = (text: string): PriceKey["capacityType"] | Error =>
  /^(spot|preemptible)$/i.test(text)
    ? "spot"
    : /^on[-_ ]?demand$/i.test(text)
      ? "on-demand"
      : new Error("is not a kind of capacity; write on-demand or spot.");

const readCores = (text: string): number | Error =>
  parseQuantity(text.replace(/^(\d+),(\d+)$/, "$1.$2")) ||
  new Error("is not a number of cores; write one such as 8.");

/** Price lists give memory in GiB, and no node has as little as a few thousand bytes. */
function readMemory(text: string): number | Error {
  const [, amount = "", unit = "Gi"] = /^(\d+(?:[.,]\d+)?) ?(?:([MGT]i?)B?)?$/.exec(text) ?? [];
  const bytes = parseQuantity(amount.replace(",", ".") + unit) ?? 0;
  return bytes >= 2 ** 28 && bytes <= 2 ** 42 * 8 && !/^\d{4,}$/.test(text)
    ? bytes
    : new Error("is not a node's memory; write one such as 32Gi.");
}

/** With the names that clouds' own tables give them. */
const sizeHeaders = {
  cpu: ["cpu", "cpus", "vcpu", "vcpus", "cores"],
  memory: ["memory", "memory (GiB)", "memory (GB)"],
  gpus: ["gpus", "gpu"],
  pods: ["pods", "maxPods", "max pods"],
};

/** The leanest real machines have twice this much. Less comes from millicores, or from a thousands separator. */
const leastBytesPerCore = 2 ** 27;

function sizeIn(row: Row): PriceRow["size"] {
  const [cpu, memory] = [row.read(sizeHeaders.cpu, readCores), row.read(sizeHeaders.memory, readMemory)];
  const [gpus, pods] = [
    row.read(sizeHeaders.gpus, readWholeCount),
    row.read(sizeHeaders.pods, readWholeCount),
  ];
  if ((cpu ?? memory ?? gpus ?? pods) === undefined) return undefined;
  if (!cpu || !memory)
    return row.refuse(
      cpu ? sizeHeaders.memory : sizeHeaders.cpu,
      "is empty or missing; a size needs both cpu and memory.",
    );
  if (memory < cpu * leastBytesPerCore)
    row.refuse(
      sizeHeaders.memory,
      `is too little for ${cpu} cores; give cpu in cores, and memory without a thousands separator.`,
    );
  return { cpu, memory, gpus, pods };
}

export async function readPriceList(file: string): Promise<PriceList> {
  const list: PriceList = new Map();
  const required = [["instanceType"], ["capacityType"], ["pricePerHour"]];
  for await (const row of readRows(
    file,
    required,
    "A price list needs instanceType, capacityType and pricePerHour.",
  )) {
    const empty = (column: string): never => row.refuse(column, "is empty; fill it in, or remove the row.");
    const key = {
      instanceType: row.read(["instanceType"], String) ?? empty("instanceType"),
      capacityType: row.read(["capacityType"], readCapacityType) ?? empty("capacityType"),
    };
    const pricePerHour = row.read(["pricePerHour"], readPrice) ?? empty("pricePerHour");
    const isEdited = row.read(["imported"], readPrice) !== pricePerHour;
    const source = isEdited ? "given" : row.read(["source"], String)?.toLowerCase();
    if ((list.get(nameOfKey(key))?.pricePerHour ?? pricePerHour) !== pricePerHour)
      row.refuse("instanceType", `an earlier row gives ${nameOfKey(key)} another price; keep one.`);
    const size = sizeIn(row);
    list.set(nameOfKey(key), {
      ...(size && { size }),
      ...key,
      pricePerHour,
      isEdited,
      source: source === "given" || source === "dump" ? source : "guessed",
    });
  }
  if (list.size === 0) throw new InputError(`${file}: has a header but no row.`);
  return list;
}
