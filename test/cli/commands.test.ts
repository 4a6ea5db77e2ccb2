import { expect, test } from "vitest";
import { settings, template, yamlOf } from "../support/builders.js";
import { cli, cliJson, scratch, serve } from "../support/cli.js";
import { createWorld } from "../support/world.js";

test("validate prints each group's node and the warnings", async () => {
  const file = scratch({
    config: yamlOf(settings({ extra: 1 })),
    nodes: yamlOf(template("m5.xlarge", { min: 1 })),
  });
  expect(await cliJson(["validate", "-f", file("config"), "-f", file("nodes")])).toMatchObject({
    groups: [
      {
        id: "m5.xlarge",
        min: 1,
        max: 200,
        desired: 1,
        node: { spec: { providerID: "kwok:m5-xlarge-xxxxx-1" } },
      },
    ],
    warnings: [expect.stringContaining('unknown key "extra"')],
  });
  expect((await cliJson(["validate", "-f", file("config")])).warnings.at(-1)).toMatch(
    /only the config was checked/,
  );
});

test.each([
  [["validate"], /required option/],
  [["validate", "-f", "no-such-file"], /no-such-file: cannot be read/],
  [["serve", "--listen", "0.0.0.0:1"], /plaintext is served only on loopback.*--insecure/],
  [["serve", "--listen", "8086"], /--listen: "8086" is not an address/],
  [["serve", "--tls-cert", "x"], /go together/],
  [["serve", "--max-nodes", "lots"], /whole number/],
  [["serve", "--name", "Not/Valid"], /lower-case/],
  [["serve", "--kubeconfig", "no-such-file"], /no-such-file: not a usable kubeconfig/],
  [["lab", "down", "../x"], /lower-case/],
])("%j exits with 2 and says why", async (args, message) => {
  expect(await cli(args)).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringMatching(message) });
});

test("serve names a missing ConfigMap", async () => {
  const world = await createWorld();
  const result = await cli(["serve", ...world.flags, "--config-map=absent"]);
  expect(result).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`ConfigMap ${world.name}/absent does not exist`),
  });
});

test("serve takes the built-in provider's variables and a Unix socket; scale and groups drive it", async () => {
  const world = await createWorld();
  await world.writeConfigMap("other", { config: yamlOf(settings()) });
  await world.writeConfigMap("kwok-provider-config", { config: "broken" });
  const address = `unix://${scratch()("p.sock")}`;
  const env = { POD_NAMESPACE: world.name, KWOK_PROVIDER_CONFIGMAP: "other", KUBECONFIG: world.kubeconfig };
  const start = () => serve([`--name=${world.name}`, `--listen=${address}`], { env });
  await (await start()).kill("SIGKILL");
  const provider = await start();

  for (const size of [5, 2]) {
    expect((await cli(["scale", "web", String(size), "--address", address])).exitCode).toBe(0);
    await expect
      .poll(() => cliJson(["groups", "--address", address]))
      .toMatchObject([{ id: "web", target: size, running: size, deleting: 0 }]);
  }
  expect(await cli(["scale", "wbe", "1", "--address", address])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('nearest is "web"'),
  });

  const { exitCode, stderr } = await provider.kill("SIGTERM");
  const events = stderr.split("\n").map((line) => JSON.parse(line).event ?? "");
  expect([exitCode, events]).toEqual([0, ["", "", "scale-up", "scale-down", ""]]);
  expect(await world.nodes()).toHaveLength(2);
  expect(await cli(["groups", "--address", address])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("no provider answers"),
  });
});
