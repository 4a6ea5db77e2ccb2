import { sumOf } from "./sum.js";

const pattern = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;

/** The value of a Kubernetes quantity, or undefined if Kubernetes would reject it. */
export function parseQuantity(text: string): number | undefined {
  const match = pattern.exec(text);
  if (!match) return undefined;
  const [, digits, binary, decimal, exponent] = match;
  const power = decimal ? ("num kMGTPE".indexOf(decimal) - 3) * 3 : (exponent ?? 0);
  const value = Number(`${digits}e${power}`) * (binary ? 1024 ** ("KMGTPE".indexOf(binary) + 1) : 1);
  return Number.isFinite(value) ? value : undefined;
}

export type Amounts = Map<string, number>;

export function parseAmounts(resources: Record<string, string> | undefined): Amounts {
  return new Map(Object.entries(resources ?? {}).map(([name, text]) => [name, parseQuantity(text) ?? 0]));
}

const gpuResource = /\/(gpu|directx|gaudi|neuron)$|^gpu\.intel\.com\/(i915|xe)$/;

export function countGpus(amounts: Amounts): number {
  return sumOf(amounts, ([name, amount]) => (gpuResource.test(name) ? amount : 0));
}

/** Returns cores or bytes as Kubernetes people write them, to the nearest millicore or byte. */
export function formatQuantity(resource: "cpu" | "memory", amount: number): string {
  const whole = Math.round(resource === "cpu" ? amount * 1000 : amount);
  if (resource === "cpu") return whole % 1000 === 0 ? String(whole / 1000) : `${whole}m`;
  const power = [3, 2, 1].find((each) => whole > 0 && whole % 1024 ** each === 0);
  return power ? `${whole / 1024 ** power}${" KMG"[power]}i` : String(whole);
}
