import { InputError } from "../base/errors.js";
import { readSource } from "../base/read-source.js";
import { check } from "../base/schema.js";
import { flattenLists, parseDocuments } from "../base/yaml.js";
import { configDocumentIn } from "../cloud/config/documents.js";
import { parseSettings } from "../cloud/config/settings.js";
import { labelValues } from "../cloud/config/simulation.js";
import { findInstallation, locateProvider } from "../cloud/provider/installation.js";
import type { KubeClient } from "../kube/client.js";
import { getConfigMap } from "../kube/config-maps.js";
import { createObjects } from "../kube/objects.js";
import { parsePool } from "../testbed/input/workload/pool.js";
import type { Pool } from "../testbed/input/workload/pool.js";
import { findNamed, idOf } from "../testbed/input/workload/workload.js";
import { applyPool, deletePool, describeChanges, listPools } from "../testbed/run/workloads/converge.js";
import { servePools } from "../testbed/run/workloads/pool-controller.js";
import { changeCluster, withCluster } from "./cluster.js";
import type { ClusterFlags, OutputFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { print, printResult, progress, table } from "./output.js";

async function readPools(files: string[], namespace: string): Promise<Pool[]> {
  const pools = new Map<string, Pool>();
  for (const source of await Promise.all(files.map(readSource))) {
    const documents = flattenLists(parseDocuments(source));
    if (documents.length === 0) throw new InputError(`${source.name}: holds no pool; check the file.`);
    for (const pool of documents.map((document) => parsePool(document, source.name, namespace))) {
      if (pools.has(idOf(pool)))
        throw new InputError(`${pool.source} is defined twice; rename or remove one.`);
      pools.set(idOf(pool), pool);
    }
  }
  return [...pools.values()];
}

async function providerPartitions(client: KubeClient): Promise<string[]> {
  const { namespace, configMap: name } = locateProvider(await findInstallation(client), {}, client.namespace);
  const map = await getConfigMap(client, { namespace, name });
  const config = map && configDocumentIn(map.data, `ConfigMap ${namespace}/${name}`);
  return config ? parseSettings(config.value, config.source).partitions : ["a"];
}

type PartitionFlags = ClusterFlags & { partitions?: string };

function givenPartitions({ partitions }: PartitionFlags): string[] | undefined {
  return partitions === undefined
    ? undefined
    : check(labelValues, partitions.split(/\s*,\s*/), "--partitions");
}

export async function apply(flags: PartitionFlags & { file: string[] }): Promise<void> {
  const given = givenPartitions(flags);
  await changeCluster(flags, async (client, namespace) => {
    const pools = await readPools(flags.file, namespace);
    const partitions =
      given ?? (pools.some(({ kind }) => kind === "NodePool") ? await providerPartitions(client) : []);
    for (const pool of pools)
      print(
        `${idOf(pool)}: ${describeChanges(await applyPool(createObjects(client), pool, { partitions, progress }))}`,
      );
  });
}

export async function serve(flags: PartitionFlags): Promise<void> {
  const given = givenPartitions(flags);
  const signal = interruptSignal();
  await changeCluster(flags, (client) =>
    servePools(client, {
      partitions: async () => given ?? providerPartitions(client),
      progress,
      signal,
      onReady: () => progress("serving pools"),
    }),
  );
}

export async function list(flags: ClusterFlags & OutputFlags): Promise<void> {
  const all = await withCluster(flags, (client) => listPools(createObjects(client)));
  const pools = all.filter(
    ({ namespace }) => !flags.namespace || !namespace || namespace === flags.namespace,
  );
  printResult(flags, pools, () =>
    table(
      ["KIND", "NAMESPACE", "NAME", "COUNT"],
      pools.map(({ kind, namespace, name, count }) => [kind, namespace ?? "-", name, count]),
    ),
  );
}

export async function remove(names: string[], flags: ClusterFlags & { file?: string[] }): Promise<void> {
  if (names.length === 0 && !flags.file)
    throw new InputError("Name the pools to delete, or pass their manifests with -f.");
  await changeCluster(flags, async (client, namespace) => {
    const objects = createObjects(client);
    const all = names.length > 0 ? await listPools(objects) : [];
    const nearby = all.filter((pool) => (pool.namespace ?? namespace) === namespace);
    const named = names.map((name) =>
      findNamed(name, name.split("/").length > 2 ? all : nearby, `namespace ${namespace}`),
    );
    for (const pool of [...named, ...(await readPools(flags.file ?? [], namespace))])
      print(`${idOf(pool)}: ${await deletePool(objects, pool)} deleted`);
  });
}
