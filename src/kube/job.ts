import type { Condition } from "./node.js";

/** The condition that says that a Job is complete, or has failed. */
export const endOfJob = <Each extends Pick<Condition, "type" | "status">>(
  conditions: Each[] = [],
): Each | undefined =>
  conditions.find(({ type, status }) => /^(Complete|Failed)$/.test(type) && status === "True");
