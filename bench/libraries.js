// What a library would cost in the places where we do without it.
import { CoreV1Api, KubeConfig } from "@kubernetes/client-node";
import { load } from "js-yaml";
import { parse, stringify } from "yaml";
import { inParallel } from "../dist/base/in-parallel.js";
import { measureAlone } from "./alone.js";
import { fullSizeNode, withRig } from "./rig.js";
import { median, row, seconds } from "./table.js";

async function loading() {
  const modules = [
    new URL("../dist/kube/direct-client.js", import.meta.url),
    import.meta.resolve("@kubernetes/client-node"),
  ];
  const runs = [[], []];
  for (let round = 0; round < 5; round++)
    for (const [index, module] of modules.entries())
      runs[index].push(await measureAlone("", `await import(${JSON.stringify(module)})`));
  const of = (key) => runs.map((each) => median(each.map((run) => run[key])));
  return [
    row("Loading our Kubernetes client; `@kubernetes/client-node`", "s", ...of("seconds")),
    row("Memory after that; the same", "MB", ...of("megabytes")),
  ];
}

function creating() {
  return withRig({}, async ({ info, client, processes }) => {
    await processes.stop("provider");
    const config = new KubeConfig();
    config.loadFromFile(info.kubeconfig);
    const core = config.makeApiClient(CoreV1Api);
    const ways = [
      (body) => client.json("POST", "/api/v1/nodes", { body }),
      (body) => core.createNode({ body }),
    ];
    const times = [0, 0];
    for (const [round, way] of [0, 1, 1, 0].entries()) {
      const nodes = Array.from({ length: 500 }, (_, n) => ({
        ...fullSizeNode,
        metadata: { ...fullSizeNode.metadata, name: `node-${round}-${n}` },
      }));
      times[way] += await seconds(() => inParallel(nodes, ways[way]));
    }
    return row("Creating 1,000 nodes with it; with that library", "/s", ...times.map((time) => 1000 / time));
  });
}

async function parsing() {
  const text = stringify(fullSizeNode);
  const times = [0, 0];
  for (let round = 0; round < 1000; round++)
    for (const [index, read] of [load, parse].entries()) times[index] += await seconds(() => read(text));
  return row("Parsing a dump's node with `js-yaml`; with `yaml`", "ms", ...times);
}

export const libraries = async () => [...(await loading()), await creating(), await parsing()];
