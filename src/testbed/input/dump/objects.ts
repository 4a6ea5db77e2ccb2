import { flattenLists, isFields } from "../../../base/yaml.js";
import type { Fields } from "../../../base/yaml.js";
import { dumpLimits } from "./limits.js";
import { createPlainer } from "./plain.js";

/** Takes an object, or a part of the autoscaler's /snapshotz under the name of that part. */
export type Visit = (value: unknown, part?: string) => void;

export const snapshotParts = ["NodeList", "UnscheduledPodsCanBeScheduled", "TemplateNodes"];

/** Where a parser puts what it finds. A list comes item by item, and then what is left of its document. */
export interface Collector {
  /** `listKind` is set if the list has named it by now. */
  item(value: unknown, listKind: unknown): void;
  part(name: string, key: string, value: unknown): void;
  end(rest: unknown): void;
}

/** Takes one document, line by line. A very long line comes in pieces, all but the last without a line break. */
export interface Parser {
  write(text: string): void;
  end(): void;
}

const itemKindOf = (listKind: unknown): string | undefined => /^(\w+)List$/.exec(String(listKind))?.[1];

/** The two kinds of which there are too many to keep until their list ends. */
function kindByShape({ spec, status }: Fields): string | undefined {
  if (isFields(spec) && Array.isArray(spec.containers)) return "Pod";
  return isFields(status) && isFields(status.allocatable) ? "Node" : undefined;
}

export function createCollector(
  visit: Visit,
  refuse: (problem: string) => never,
  allowance: () => number,
): Collector {
  const plain = createPlainer(refuse, allowance);
  // The API server leaves the kind out of a typed list's items, and a sorted list names it last.
  let [untyped, untypedBytes] = [[] as string[], 0];

  function emit(value: unknown, kind: string | undefined): void {
    for (const each of flattenLists([value]))
      visit(
        isFields(each) && !each.kind && each.metadata ? { ...each, kind: kind ?? kindByShape(each) } : each,
      );
  }
  function part(name: string, key: string, value: unknown): void {
    const item = plain(value);
    visit(name === "TemplateNodes" ? { ...(item as Fields), id: key } : item, name);
  }
  return {
    part,
    item(written, listKind) {
      const value = plain(written);
      if (listKind || !isFields(value) || value.kind || kindByShape(value))
        return emit(value, itemKindOf(listKind));
      untyped.push(JSON.stringify(value));
      if ((untypedBytes += untyped.at(-1)?.length ?? 0) > dumpLimits.untypedBytes)
        refuse(
          "a list names its kind only after more than the limit of 256 MiB of items. Save it again with kubectl get.",
        );
    },
    end(rest) {
      for (const text of untyped) emit(JSON.parse(text), itemKindOf(isFields(rest) && rest.kind));
      [untyped, untypedBytes] = [[], 0];
      if (!isFields(rest) || !snapshotParts.some((name) => name in rest))
        return emit(plain(rest ?? null), undefined);
      for (const name of snapshotParts)
        for (const [key, value] of Object.entries(rest[name] ?? {})) part(name, key, value);
    },
  };
}
