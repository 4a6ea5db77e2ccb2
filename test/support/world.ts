import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { expect, inject, onTestFinished } from "vitest";
import { createProviderClient, listGroups } from "../../src/cloud/grpc/client.js";
import { startProvider } from "../../src/cloud/provider/provider.js";
import { deleteOwnedNodes, listOwnedNodes } from "../../src/cloud/state/cleanup.js";
import { applyConfigMap } from "../../src/kube/config-maps.js";
import { createKubeClient } from "../../src/kube/direct-client.js";
import { settings, sizeKey, template, yamlOf } from "./builders.js";
import { scratch } from "./cli.js";
import { startFaultProxy } from "./fault-proxy.js";

export const uniqueName = () => `t${randomBytes(4).toString("hex")}`;

/** A namespace and an owner name of the test's own on a real API server, with the provider's ConfigMaps in it. */
export async function createWorld({
  templates = [template("web")],
  config = {},
  kubeconfig = inject("kubeconfig" as never),
}: any = {}) {
  const name = uniqueName();
  const kube = createKubeClient({ kubeconfig });
  const strangers: string[] = [];
  onTestFinished(async () => {
    await deleteOwnedNodes(kube, name, await listOwnedNodes(kube, name));
    for (const stranger of strangers) await kube.text("DELETE", `/api/v1/nodes/${stranger}`).catch(() => {});
    kube.close();
  });
  await kube.text("POST", "/api/v1/namespaces", { body: { metadata: { name } } });

  const world = {
    name,
    kube,
    kubeconfig,
    logs: [] as any[],
    provider: undefined as any,
    rpc: undefined as any,
    flags: [`--kubeconfig=${kubeconfig}`, `--namespace=${name}`, `--name=${name}`],

    writeConfigMap: (map, data) => applyConfigMap(kube, { namespace: name, name: map }, data),
    setConfig: (extra) => world.writeConfigMap("kwok-provider-config", { config: yamlOf(settings(extra)) }),
    setTemplates: (nodes) => world.writeConfigMap("kwok-provider-templates", { templates: yamlOf(...nodes) }),

    connect(address) {
      const rpc = createProviderClient({ address });
      onTestFinished(() => rpc.close());
      world.rpc = rpc;
    },

    async start(options = {}) {
      const logger = pino({}, { write: (line) => world.logs.push(JSON.parse(line)) });
      const defaults = {
        listen: "127.0.0.1:0",
        httpListen: "127.0.0.1:0",
        configMap: "kwok-provider-config",
        files: [],
      };
      const flags = { onCleanup: "delete" as const, registerReady: false, maxNodes: 50_000, insecure: false };
      const provider = await startProvider({
        ...defaults,
        ...flags,
        name,
        namespace: name,
        kubeconfig,
        logger,
        ...options,
      });
      onTestFinished(() => provider.stop());
      world.provider = provider;
      world.connect(provider.address);
      return world;
    },

    async restart(options = {}) {
      await world.provider.stop();
      await world.start(options);
    },

    async startBehindProxy(options = {}) {
      const proxy = await startFaultProxy(kubeconfig, scratch()("kubeconfig"));
      onTestFinished(proxy.stop);
      await world.start({ kubeconfig: proxy.kubeconfig, ...options });
      return proxy;
    },

    /** Runs an edit and waits until the provider has taken it up or refused it. */
    async edit(action) {
      const count = () => world.logs.filter(({ event }) => event?.startsWith("config-")).length;
      const before = count();
      await action();
      await expect.poll(count).toBeGreaterThan(before);
    },

    async addStranger(node) {
      strangers.push(node.metadata.name);
      return kube.json<any>("POST", "/api/v1/nodes", { body: node });
    },

    node: (node) => kube.json<any>("GET", `/api/v1/nodes/${node}`),
    async nodes(group?): Promise<any[]> {
      const nodes = await listOwnedNodes(kube, name);
      return nodes.filter(({ metadata }) => !group || metadata.annotations?.[sizeKey("name")] === group);
    },
    increase: (id, delta) => world.rpc.call("NodeGroupIncreaseSize", { id, delta }),
    remove: (id, ids) =>
      world.rpc.call("NodeGroupDeleteNodes", {
        id,
        nodes: ids.map((providerID) => ({ providerID, name: providerID })),
      }),
    target: async (id) => (await world.rpc.call("NodeGroupTargetSize", { id })).targetSize,
    instances: async (id) => (await world.rpc.call("NodeGroupNodes", { id })).instances,
    ids: async (id) => (await world.instances(id)).map((instance) => instance.id),
    group: async (id) => (await listGroups(world.rpc)).find((group) => group.id === id),
    metrics: async () => (await fetch(`http://${world.provider.httpAddress}/metrics`)).text(),

    /** Waits for target = instances = our nodes = `size`, and returns the nodes. */
    async settled(id, size) {
      await expect.poll(() => world.group(id)).toMatchObject({ target: size, running: size, deleting: 0 });
      const nodes = await world.nodes(id);
      expect(new Set(nodes.map((node) => node.spec.providerID))).toEqual(new Set(await world.ids(id)));
      expect(await world.target(id)).toBe(size);
      return nodes;
    },
  };
  await world.setConfig(config);
  await world.setTemplates(templates);
  return world;
}

export const startWorld = async (options: any = {}) => (await createWorld(options)).start(options.flags);
