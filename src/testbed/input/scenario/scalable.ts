import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { findNamed, idOf, sizeOf } from "../workload/workload.js";
import type { Workload } from "../workload/workload.js";
import type { Loading } from "./step.js";

export const workloadName = z
  .string()
  .describe("NAME, KIND/NAME or KIND/NAMESPACE/NAME of something applied earlier");

export function findScalable(reference: string, { applied, source }: Loading): Workload {
  const workload = findNamed(reference, [...applied.values()], source, (each) => sizeOf(each) !== undefined);
  if (sizeOf(workload) === undefined)
    throw new InputError(
      `${source}: ${idOf(workload)} has no replicas to scale; use a Deployment or a pool.`,
    );
  return workload;
}
