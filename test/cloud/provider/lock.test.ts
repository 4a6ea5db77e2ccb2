import { expect, onTestFinished, test } from "vitest";
import { mergePatch } from "../../../src/kube/client.js";
import { template } from "../../support/builders.js";
import { cli, serve } from "../../support/cli.js";
import { createWorld, startWorld } from "../../support/world.js";

const statePath = ({ name }) => `/api/v1/namespaces/${name}/configmaps/kwok-grpc-provider-state-${name}`;
const stateOf = (world) => world.kube.json("GET", statePath(world));

test("a second provider with the same name is refused, and the first goes on", async () => {
  const world = await startWorld({ templates: [template("web", { min: 2 })] });
  expect(await cli(["serve", ...world.flags, "--listen=127.0.0.1:0"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`a provider named "${world.name}" already runs`),
  });
  await world.increase("web", 1);
  await world.settled("web", 3);
});

test.each(["this", "another"])(
  "after a kill on %s machine a restart takes over, and knocks only if it cannot tell",
  async (machine) => {
    const world = await createWorld();
    await (await serve([...world.flags, "--listen=127.0.0.1:0"])).kill("SIGKILL");
    if (machine === "another") {
      const holder = JSON.stringify({
        ...JSON.parse((await stateOf(world)).data.holder),
        pidSpace: "elsewhere",
      });
      await world.kube.text("PATCH", statePath(world), {
        body: { data: { holder } },
        contentType: mergePatch,
      });
    }
    await world.start();
    await world.increase("web", 1);
    expect("annotations" in (await stateOf(world)).metadata).toBe(machine === "another");
  },
);

test("a provider that was frozen while another took over acknowledges nothing more, and ends", async () => {
  const world = await createWorld({ templates: [template("web", { max: 5 })] });
  const frozen = await serve([...world.flags, "--listen=127.0.0.1:0"]);
  frozen.child.kill("SIGSTOP");
  onTestFinished(() => void frozen.child.kill("SIGCONT"));
  await world.start();
  await world.increase("web", 5);
  const { rpc } = world;
  world.connect(frozen.address);
  const late = world.increase("web", 5).catch((error) => error);
  frozen.child.kill("SIGCONT");
  expect(await late).toBeInstanceOf(Error);
  expect(await frozen.child).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("has taken over"),
  });
  world.rpc = rpc;
  await world.settled("web", 5);
});

test("a ledger of the first release, with unfinished requests, is completed", async () => {
  const world = await startWorld({ templates: [template("web", { min: 1 })] });
  const [{ metadata }] = await world.settled("web", 1);
  await world.provider.stop();
  const prefix = `web-${world.name}-`;
  const ledger = {
    version: 1,
    groups: [
      {
        id: "web",
        serial: 9,
        launches: [`${prefix}[2-3,5]`],
        topUps: [`${prefix}[9]`],
        deletions: [metadata.name],
      },
    ],
  };
  await world.writeConfigMap(`kwok-grpc-provider-state-${world.name}`, {
    ledger: JSON.stringify(ledger),
    status: '{"release":"0.1.0","configDigest":""}',
  });
  await world.start();
  expect((await world.settled("web", 4)).map((node) => node.metadata.name)).toEqual(
    [2, 3, 5, 9].map((serial) => prefix + serial),
  );
});
