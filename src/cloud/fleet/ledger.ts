import { z } from "zod";
import { InputError } from "../../base/errors.js";
import { check } from "../../base/schema.js";
import type { Place } from "../config/offerings.js";
import type { Fleet } from "./fleet.js";
import type { Group } from "./group.js";
import type { LaunchError } from "./instance.js";
import { launch } from "./launch.js";
import type { Origin } from "./launch.js";
import { packNames, unpackNames } from "./name-ranges.js";
import { isLaunch } from "./requests.js";
import type { Draft } from "./requests.js";

const names = z.array(z.string()).optional();

const ledgerSchema = z.object({
  version: z.literal(
    1,
    "not a format that this release reads; run the release that wrote it, or a newer one",
  ),
  // A group that is listed here has had its desired-count.
  groups: z.array(
    z.object({
      id: z.string(),
      serial: z.int().min(0),
      topUpSerial: z.int().min(0).optional(),
      wave: z.int().min(0).optional(),
      startSize: z.int().min(0).optional(),
      launches: names,
      topUps: names,
      deletions: names,
      // By place, the launches and top-ups that go there.
      places: z.record(z.string(), z.array(z.string())).optional(),
    }),
  ),
});

/** What has been acknowledged but is not yet true of the cluster's nodes. */
export type Ledger = z.output<typeof ledgerSchema>;

export function parseLedger(text: string, source: string): Ledger {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new InputError(`${source}: not valid JSON. Restore it, or delete it to drop unfinished requests.`, {
      cause,
    });
  }
  return check(ledgerSchema, value, source);
}

/** The ledger as it will be once `draft` is applied. */
export function ledgerOf(fleet: Fleet, draft: Draft): Ledger {
  const pack = (list: string[]): string[] | undefined => (list.length > 0 ? packNames(list) : undefined);
  const groups = [...fleet.groups.values()].map((group) => {
    let launches: string[] = [];
    let topUps: string[] = [];
    let { startSize } = group;
    let deletions: string[] = [];
    const places = new Map<Place, string[]>();
    function put(name: string, place: Place | LaunchError | undefined): void {
      if (typeof place === "string" && group.spec.behaviour.offerings && !places.get(place)?.push(name))
        places.set(place, [name]);
    }
    for (const { name, life, place } of group.unsettled) {
      if (draft.removed.has(name)) continue;
      if (life.state === "launching") put(name, place);
      if (life.state === "deleting") deletions.push(name);
      else if (life.state === "launching" && life.topUp) topUps.push(name);
      else launches.push(name);
    }
    for (const change of draft.changes.filter((candidate) => candidate.group === group)) {
      if (!isLaunch(change)) {
        startSize = 0;
        deletions = deletions.concat(change.names);
      } else if (change.type === "top-up") topUps = topUps.concat(change.names);
      else launches = launches.concat(change.names);
      for (const name of change.names) put(name, draft.fates.get(name));
    }
    return {
      id: group.id,
      serial: draft.serialOf(group, "scale-up"),
      topUpSerial: draft.serialOf(group, "top-up") || undefined,
      wave: group.lifetimeDraw.number || undefined,
      startSize: startSize || undefined,
      launches: pack(launches),
      topUps: pack(topUps),
      deletions: pack(deletions),
      places:
        places.size > 0
          ? Object.fromEntries([...places].map(([place, list]) => [place, packNames(list)]))
          : undefined,
    };
  });
  return { version: 1, groups };
}

/** Resumes what an earlier process left unfinished. The fleet must already hold the first node list. */
export function restore(fleet: Fleet, ledger: Ledger | undefined): void {
  const unknown = new Set(fleet.groups.values());
  const unplaced: [Group, string[], Origin][] = [];
  for (const entry of ledger?.groups ?? []) {
    const group = fleet.groups.get(entry.id);
    if (!group) continue;
    unknown.delete(group);
    Object.assign(group.serials, { "scale-up": entry.serial, "top-up": entry.topUpSerial ?? 0 });
    // Lifetimes start again at a restart, so those that were being counted must be drawn anew.
    const wasCounting = group.spec.behaviour.interruption !== undefined && group.counts.running > 0;
    group.lifetimeDraw = { number: (entry.wave ?? 0) + (wasCounting ? 1 : 0), since: 0 };
    group.growTo(entry.startSize ?? 0);
    for (const name of unpackNames(entry.deletions ?? [])) {
      const instance = fleet.instances.get(name);
      if (instance) fleet.terminate(instance, { atOnce: false });
      else fleet.bury(name);
    }
    if (group.draining) continue;
    const places = new Map(
      Object.entries(entry.places ?? {}).flatMap(([place, packed]) =>
        [...unpackNames(packed)].map((name) => [name, place] as const),
      ),
    );
    for (const [entries = [], topUp] of [
      [entry.launches, false],
      [entry.topUps, true],
    ] as const) {
      const missing = [...unpackNames(entries)].filter((name) => !fleet.instances.has(name));
      const origin = { topUp, attempted: true, fates: places };
      launch(
        fleet,
        group,
        missing.filter((name) => places.has(name)),
        origin,
      );
      unplaced.push([group, missing.filter((name) => !places.has(name)), origin]);
    }
  }
  // Only now, or one that had failed for want of room would take the place of one that had not.
  for (const each of unplaced) launch(fleet, ...each);
  for (const group of unknown) if (group.instances.size === 0) group.growTo(group.spec.desired);
}
