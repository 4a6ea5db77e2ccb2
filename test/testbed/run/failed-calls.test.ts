import { expect, test } from "vitest";
import { failureIn } from "../../../src/testbed/run/observe/failed-calls.js";
import { story } from "../../support/events.js";

const line = (text) => `E1229 03:08:30.161419   14729 file.go:358] ${text}`;
const call = (method, code, text) => `Error on gRPC call ${method}: rpc error: code = ${code} desc = ${text}`;

test.each([
  [call("NodeGroupIncreaseSize", "DeadlineExceeded", "context deadline exceeded"), true],
  [call("Refresh", "Unavailable", "connection refused"), true],
  ['Failed to update lease: Put "https://127.0.0.1:1/x": context deadline exceeded', true],
  ["etcdserver: request timed out", true],
  ["read tcp 127.0.0.1:1: connection reset by peer", true],
  [call("NodeGroupNodes", "Unavailable", "connection refused"), true],
  [call("NodeGroupNodes", "DeadlineExceeded", "context deadline exceeded"), false],
  [call("Refresh", "Unavailable", "simulated fault"), false],
  [call("NodeGroupIncreaseSize", "InvalidArgument", "above the maximum"), false],
  ["Failed to scale up: rpc error: code = DeadlineExceeded desc = context deadline exceeded", false],
  ["Scale-up timed out for node group flaky after 4m4s", false],
])("with NodeGroupNodes slowed on purpose, %j is a failure: %s", (text, isFailure) => {
  expect(failureIn(line(text), new Set(["NodeGroupNodes"]))).toBe(isFailure ? text : undefined);
});

test.each(["real", "skipping"])(
  "on the %s clock, a failed call puts all after it in doubt, and no earlier phase",
  (clock) => {
    const thresholds = ["before", "during", "after"].map((name) => ({
      scope: `phases.${name}`,
      figure: "cost",
      max: 9,
    }));
    const run = story({ clock, thresholds });
    run.step(0, "before");
    run.node(0, "n");
    run.step(100, "during");
    run.emit(150, "failed-call", { program: "autoscaler", message: "context deadline exceeded", since: 120 });
    run.step(200, "after");
    const result = run.end(300);
    expect(result.thresholds.map(({ verdict }) => verdict)).toEqual(["met", "inconclusive", "inconclusive"]);
    expect(result.fidelity.notes).toEqual([
      expect.stringMatching(
        /between 2 min.* and 2 min 30 s\. The autoscaler says: context deadline exceeded\. Run it again, undisturbed\.$/,
      ),
    ]);
  },
);
