import { beforeEach } from "vitest";

export const runsSlowTests = Boolean(process.env.SLOW_TESTS);

/** Keeps `npm test` short on two cores: the file's tests with such a name run only with SLOW_TESTS=1. */
export function markSlow(names = /./) {
  beforeEach(({ skip, task }) => skip(!runsSlowTests && names.test(task.name), "slow; set SLOW_TESTS=1"));
}
