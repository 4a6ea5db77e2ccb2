import { randomUUID } from "node:crypto";

import { hostname } from "node:os";
import { z } from "zod";
import { identify, isAlive, pidSpace } from "../../base/process-id.js";

const holderSchema = z.object({
  id: z.string(),
  host: z.string(),
  /** Two processes can judge each other's pids only if this is the same. */
  pidSpace: z.string(),
  process: z.object({ pid: z.number(), startedAt: z.string() }).optional(),
  released: z.boolean().optional(),
});

/** The one provider that may write a state ConfigMap. */
export type Holder = z.output<typeof holderSchema>;

export async function newHolder(): Promise<Holder> {
  return {
    id: randomUUID(),
    host: hostname(),
    pidSpace: await pidSpace(),
    process: await identify(process.pid),
  };
}

/** A damaged entry holds nothing. */
export function parseHolder(text: unknown): Holder | undefined {
  try {
    return holderSchema.parse(JSON.parse(String(text)));
  } catch {
    return undefined;
  }
}

export async function isKnownGone(other: Holder, self: Holder): Promise<boolean> {
  return other.released === true || (other.pidSpace === self.pidSpace && !(await isAlive(other.process)));
}

/** Whether the provider that wrote this entry has stopped in good order, or ran on this machine and runs no more. */
export async function isGone(entry: unknown): Promise<boolean> {
  const holder = parseHolder(entry);
  return holder !== undefined && isKnownGone(holder, await newHolder());
}

export const describeHolder = ({ host, process }: Holder): string =>
  `process ${process?.pid ?? "?"} on ${host}`;
