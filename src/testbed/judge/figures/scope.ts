export type Part = "workloads" | "groups" | "zones";

/** `phases.NAME`, `workloads.NAME`, `groups.NAME` or `zones.NAME`; undefined for the whole run. */
export type Scope = string | undefined;

export const pathOf = (scope: Scope, figure: string): string => (scope ? `${scope}.${figure}` : figure);

export function splitScope(scope: string): [part: "phases" | Part, name: string] {
  const dot = scope.indexOf(".");
  return [scope.slice(0, dot) as "phases" | Part, scope.slice(dot + 1)];
}

/** A threshold on a repeated phase holds for each round. */
export function roundsOf(scope: Scope, phaseNames: string[]): Scope[] {
  const rounds = phaseNames
    .map((name) => `phases.${name}`)
    .filter((each) => each.replace(/#\d+$/, "") === scope);
  return rounds.length > 0 ? rounds : [scope];
}
