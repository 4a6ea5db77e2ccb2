import { createHash } from "node:crypto";
import type { Delay } from "../config/simulation.js";

/** Gives a number in (0, 1) for a named purpose. */
export type Dice = (purpose: string) => number;

/**
 * Dice for one subject, such as a group's 12th launch. A roll depends only on the seed, the subject and the
 * purpose, so outcomes do not change with timing, with other groups' calls or with a restart.
 */
export function diceFor(seed: number, subject: string, serial: number | string): Dice {
  return (purpose) => {
    const digest = createHash("sha256").update(`${seed}\n${subject}\n${serial}\n${purpose}`).digest();
    return (digest.readUIntBE(0, 6) + 0.5) / 2 ** 48;
  };
}

export function happens(rate: number | undefined, dice: Dice, purpose: string): boolean {
  return rate ? dice(purpose) < rate : false;
}

const standardNormalP99 = 2.326348;

/** A fixed time, a uniform draw from a range, or a log-normal draw with the given percentiles. */
export function drawMs(delay: Delay | undefined, dice: Dice, purpose: string): number {
  if (typeof delay !== "object") return delay ?? 0;
  if ("min" in delay) return delay.min + dice(purpose) * (delay.max - delay.min);
  const normal = Math.sqrt(-2 * Math.log(dice(purpose))) * Math.cos(2 * Math.PI * dice(`${purpose} angle`));
  return delay.p50 * (delay.p99 / delay.p50) ** (normal / standardNormalP99);
}
