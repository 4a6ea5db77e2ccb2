import type { V1LabelSelector, V1LabelSelectorRequirement } from "@kubernetes/client-node";
import type { Json } from "./model.js";
import type { StringMap } from "./node.js";

export type Requirement = Json<V1LabelSelectorRequirement>;
export type LabelSelector = Json<V1LabelSelector>;

export function holds({ key, operator, values = [] }: Requirement, labels: StringMap): boolean {
  const value = labels[key];
  const isListed = value !== undefined && values.includes(value);
  const results: Record<string, boolean> = {
    In: isListed,
    NotIn: !isListed,
    Exists: value !== undefined,
    DoesNotExist: value === undefined,
    Gt: Number(value) > Number(values[0]),
    Lt: Number(value) < Number(values[0]),
  };
  return results[operator] ?? false;
}

export const requirementsOf = ({
  matchLabels = {},
  matchExpressions = [],
}: LabelSelector = {}): Requirement[] => [
  ...Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In", values: [value] })),
  ...matchExpressions,
];

const term = /^(!?)\s*([\w./-]+)(?:\s*(!=|==?)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w.,\s-]*)\))?$/;

/** A selector as a query writes it. Undefined if it is not one. */
export function parseSelector(text: string): Requirement[] | undefined {
  const requirements: Requirement[] = [];
  for (const part of text.match(/(?:[^,(]|\([^)]*\)?)+/g) ?? []) {
    const [, negation, key, sign, value = "", word, list] = term.exec(part.trim()) ?? [];
    if (key === undefined || (negation && (sign ?? word))) return undefined;
    const values = list?.split(",").map((each) => each.trim()) ?? [value];
    const operator = sign === "!=" || word === "notin" ? "NotIn" : "In";
    requirements.push(
      (sign ?? word) ? { key, operator, values } : { key, operator: negation ? "DoesNotExist" : "Exists" },
    );
  }
  return requirements;
}
