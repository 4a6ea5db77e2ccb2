import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { Client, credentials, Server, ServerCredentials } from "@grpc/grpc-js";
import { test } from "vitest";
import { methods } from "../../src/cloud/config/simulation.js";
import { serviceName } from "../../src/cloud/grpc/schema.js";
import { deployment } from "../support/builders.js";
import { scratch } from "../support/cli.js";
import { needAutoscaler, startRealLab } from "../support/lab.js";
import { recordedSetup } from "../support/recording.js";

// With RECORD_TO=test/fixtures/requests-VERSION.json this also writes what test/cloud/grpc/replay.test.ts replays.
test("every call of an autoscaler's whole life is answered OK", async (context) => {
  needAutoscaler(context);
  const file = scratch({}, context.onTestFinished);
  const provider = new Client(`unix://${file("provider.sock")}`, credentials.createInsecure());
  const tap = new Server();
  context.onTestFinished(() => (tap.forceShutdown(), provider.close()));
  const requests = new Map();
  const errors: unknown[] = [];
  const asIs = (bytes) => bytes;
  for (const method of methods) {
    const path = `/${serviceName}/${method}`;
    const forward = ({ request }, respond) => {
      const entry = { method, request: request.toString("base64") };
      requests.set(JSON.stringify(entry), entry);
      provider.makeUnaryRequest(
        path,
        asIs,
        asIs,
        request,
        (error, reply) => (error && errors.push(error), respond(error, reply)),
      );
    };
    tap.register(path, forward, asIs, asIs, "unary");
  }
  const port = await promisify(tap.bindAsync.bind(tap))("127.0.0.1:0", ServerCredentials.createInsecure());
  writeFileSync(file("tap.yaml"), `address: 127.0.0.1:${port}`);

  const lab = await startRealLab(context, {
    ...recordedSetup,
    file,
    flags: ["--expander=price", `--cloud-config=${file("tap.yaml")}`],
  });
  await lab.deploy(deployment("app", 1, { requests: { cpu: "3", memory: "1536Mi" } }));
  await lab.running("app", 1);
  await lab.deploy(deployment("app", 0));
  await lab.until(lab.sizes).toEqual({ cheap: 0, dear: 0 });
  await lab.processes.stop("autoscaler");

  context.expect(errors).toEqual([]);
  // A loop that is under way may make calls after it.
  context.expect([...requests.values()].map(({ method }) => method)).toContain("Cleanup");
  if (process.env.RECORD_TO)
    writeFileSync(process.env.RECORD_TO, `${JSON.stringify([...requests.values()], null, 1)}\n`);
});
