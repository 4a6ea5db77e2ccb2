import { writeFileSync } from "node:fs";
import { status } from "@grpc/grpc-js";
import { expect, test } from "vitest";
import { settings, template, yamlOf } from "../../support/builders.js";
import { scratch } from "../../support/cli.js";
import { startWorld } from "../../support/world.js";

test("a stock-out begins and ends with edits to the ConfigMap", async () => {
  const world = await startWorld();
  await world.edit(() => world.setConfig({ simulation: { defaults: { capacity: 0 } } }));
  await world.increase("web", 1);
  await world.edit(() => world.setConfig({}));
  await world.increase("web", 2);
  await expect.poll(() => world.group("web")).toMatchObject({ failed: 1, running: 2 });
});

test("an edited file applies, and a new group starts at its desired-count", async () => {
  const file = scratch({ "all.yaml": yamlOf(settings(), template("one")) })("all.yaml");
  const world = await startWorld({ flags: { files: [file] } });
  await world.edit(() =>
    writeFileSync(file, yamlOf(settings(), template("one", { max: 7 }), template("two", { desired: 2 }))),
  );
  await world.settled("two", 2);
  expect(await world.group("one")).toMatchObject({ max: 7 });
});

test("a broken edit or a deleted ConfigMap leaves the last good configuration, with a log line, a metric and an Event", async () => {
  const world = await startWorld();
  await world.edit(() => world.setTemplates([template("web", { resources: { memory: "16GB" } })]));
  expect(world.logs.at(-1)).toMatchObject({
    event: "config-rejected",
    reason: expect.stringContaining("16GB"),
  });
  expect(await world.metrics()).toContain("kwok_provider_config_valid 0");
  await expect
    .poll(async () => (await world.kube.json<any>("GET", `/api/v1/namespaces/${world.name}/events`)).items)
    .toMatchObject([
      { type: "Warning", reason: "ConfigRejected", involvedObject: { name: "kwok-provider-config" } },
    ]);

  await world.edit(() =>
    world.kube.text("DELETE", `/api/v1/namespaces/${world.name}/configmaps/kwok-provider-templates`),
  );
  await world.increase("web", 1);
  expect((await world.settled("web", 1))[0].status.capacity.memory).toBe("16Gi");
  await world.edit(() => world.setTemplates([template("web")]));
  expect(await world.metrics()).toContain("kwok_provider_config_valid 1");
});

test("a removed group drains, across a restart too, and goes when empty", async () => {
  const world = await startWorld({ templates: [template("web"), template("old", { min: 2 })] });
  await world.settled("old", 2);
  await world.edit(() => world.setTemplates([template("web")]));
  for (const restart of [async () => {}, world.restart]) {
    await restart();
    expect(await world.group("old")).toMatchObject({ min: 0, target: 2 });
    await expect(world.increase("old", 1)).rejects.toMatchObject({ code: status.OUT_OF_RANGE });
    expect((await world.rpc.call("NodeGroupTemplateNodeInfo", { id: "old" })).node.includes("16Gi")).toBe(
      true,
    );
  }
  const ids = await world.ids("old");
  await world.remove("old", ids);
  await expect.poll(() => world.group("old")).toBeUndefined();
  await world.remove("old", ids);
  expect(await world.nodes()).toEqual([]);
});
