import type { StringMap } from "../../kube/node.js";

/** A resource that a node does not offer yet. Its amounts stay with it, as the group's template may be edited meanwhile. */
export interface LateResource {
  name: string;
  capacity: string;
  allocatable: string;
  /** Milliseconds since the Unix epoch. */
  at: number;
}

/** The text is kept on the node, so that a restart offers each resource on time. */
export const formatLateResources = (late: LateResource[]): string | null =>
  late
    .map(
      ({ name, allocatable, capacity, at }) =>
        `${name}=${allocatable}/${capacity}@${new Date(at).toISOString()}`,
    )
    .join(",") || null;

export const parseLateResources = (text = ""): LateResource[] =>
  [...text.matchAll(/(?:^|,)([^,=]+)=([^,/]+)\/([^,@]+)@([^,]*)/g)].map(
    ([, name = "", allocatable = "", capacity = "", at = ""]) => ({
      name,
      allocatable,
      capacity,
      at: Date.parse(at) || 0,
    }),
  );

export const amountsOf = (late: LateResource[], field: "capacity" | "allocatable"): StringMap =>
  Object.fromEntries(late.map((each) => [each.name, each[field]]));

export const withoutLate = (amounts: StringMap, late: LateResource[]): StringMap =>
  late.length === 0
    ? amounts
    : Object.fromEntries(Object.entries(amounts).filter(([key]) => !late.some(({ name }) => name === key)));
