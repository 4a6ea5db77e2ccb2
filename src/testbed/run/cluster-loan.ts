import { setTimeout as sleep } from "node:timers/promises";
import { InputError, messageOf } from "../../base/errors.js";
import { inParallel } from "../../base/in-parallel.js";
import { keys } from "../../cloud/config/keys.js";
import { packNames, unpackNames } from "../../cloud/fleet/name-ranges.js";
import { deleteOwnedNodes, listOwnedNodes } from "../../cloud/state/cleanup.js";
import { deleteUnattachedCsiNodes } from "../../cloud/state/csi-nodes.js";
import { describeHolder, isKnownGone, newHolder, parseHolder } from "../../cloud/state/holder.js";
import { askProvider, waitForDigest } from "../../cloud/state/requests.js";
import { ledgerIn, stateRef, statusIn } from "../../cloud/state/store.js";
import { hasStatus, orMissing } from "../../kube/api-error.js";
import { mergePatch, path } from "../../kube/client.js";
import type { KubeClient } from "../../kube/client.js";
import { configMapPath, getConfigMap } from "../../kube/config-maps.js";
import type { ConfigMap, ObjectRef } from "../../kube/config-maps.js";
import { listAll } from "../../kube/list.js";
import type { StringMap } from "../../kube/node.js";
import { createObjects } from "../../kube/objects.js";
import type { Kind } from "../../kube/objects.js";
import { retrying } from "../../kube/retry.js";

export interface Lender {
  client: KubeClient;
  namespace: string;
  owner: string;
}

/** All that it takes to put a cluster back as a run found it. It is kept in that cluster, so a killed run loses none of it. */
interface Loan {
  runId: string;
  kinds: Kind[];
  nodesBefore: string[];
  serials: Record<string, number>;
  configDigest: string | undefined;
  /** Those that the run gives another shape. */
  reshapedGroups: string[];
}

const loanRef = ({ namespace, owner }: Lender): ObjectRef => ({
  namespace,
  name: `kwok-grpc-provider-run-${owner}`,
});
const backupLabel = "kwok-grpc-provider/backup-for";
const backupNote = "kwok-grpc-provider/original";

const createConfigMap = ({ client, namespace }: Lender, body: object): Promise<string> =>
  client.text("POST", path`/api/v1/namespaces/${namespace}/configmaps`, { body });
const patch = ({ client, namespace }: Lender, name: string, body: object): Promise<string> =>
  retrying(() => client.text("PATCH", configMapPath({ namespace, name }), { body, contentType: mergePatch }));

/** The run that has the cluster, if any, and whether it is known to have been killed. */
export async function findBorrower(
  lender: Lender,
): Promise<{ description: string; isGone: boolean } | undefined> {
  const record = await getConfigMap(lender.client, loanRef(lender));
  const holder = parseHolder(record?.data?.holder);
  return (
    record && {
      description: holder ? describeHolder(holder) : "a run",
      isGone: !holder || (await isKnownGone(holder, await newHolder())),
    }
  );
}

export async function borrowCluster(
  lender: Lender,
  plan: Pick<Loan, "runId" | "kinds" | "reshapedGroups">,
): Promise<void> {
  const { client, namespace, owner } = lender;
  const ref = stateRef(namespace, owner);
  const state = await getConfigMap(client, ref);
  const loan: Loan = {
    ...plan,
    nodesBefore: packNames((await listOwnedNodes(client, owner)).map(({ metadata }) => metadata.name)),
    serials: Object.fromEntries(ledgerIn(state, ref)?.groups.map(({ id, serial }) => [id, serial]) ?? []),
    configDigest: statusIn(state, ref)?.configDigest,
  };
  await createConfigMap(lender, {
    metadata: loanRef(lender),
    data: { loan: JSON.stringify(loan), holder: JSON.stringify(await newHolder()) },
  });
}

/** Changes keys of a ConfigMap. Before the first change, its content is copied to another. */
export async function changeConfigMap(lender: Lender, name: string, data: StringMap): Promise<void> {
  const before = await retrying(() => getConfigMap(lender.client, { namespace: lender.namespace, name }));
  const managedFields = before?.metadata.managedFields;
  const metadata = {
    name: `kwok-grpc-provider-backup-${name}`.slice(0, 253),
    labels: { [backupLabel]: lender.owner },
    annotations: { [backupNote]: JSON.stringify({ name, managedFields }) },
  };
  await retrying(() => createConfigMap(lender, { metadata, data: before?.data })).catch((error: unknown) => {
    if (!hasStatus(error, 409)) throw error;
  });
  await patch(lender, name, { data });
}

async function restoreConfigMaps(lender: Lender): Promise<boolean> {
  const { client, namespace, owner } = lender;
  const backups = await listAll<ConfigMap>(client, path`/api/v1/namespaces/${namespace}/configmaps`, {
    labelSelector: `${backupLabel}=${owner}`,
  });
  for (const backup of backups) {
    const { name, managedFields } = JSON.parse(backup.metadata.annotations?.[backupNote] ?? "{}") as {
      name: string;
      managedFields: unknown;
    };
    const current = await retrying(() => getConfigMap(client, { namespace, name }));
    const added = Object.fromEntries(Object.keys(current?.data ?? {}).map((key) => [key, null]));
    await patch(lender, name, { data: { ...added, ...backup.data } });
    // Otherwise the fields would stay ours, and Helm's next change to them would be a conflict.
    await patch(lender, name, { metadata: { managedFields } });
    await retrying(() =>
      orMissing(client.text("DELETE", configMapPath({ namespace, name: backup.metadata.name }))),
    );
  }
  return backups.length > 0;
}

async function removeWorkloads({ client }: Lender, { kinds, runId }: Loan): Promise<void> {
  const objects = createObjects(client);
  for (const kind of kinds.toReversed()) {
    const made = await objects.list(kind, undefined, `${keys.run}=${runId}`).catch((error: unknown) => {
      // The run never got as far as its CRD.
      if (error instanceof InputError) return [];
      throw error;
    });
    await inParallel(made, (object) => objects.remove(object));
  }
  await deleteUnattachedCsiNodes(client, { [keys.run]: runId });
}

/** In rounds, as nodes that were being created still arrive. */
async function removeNewNodes({ client, owner }: Lender, loan: Loan): Promise<void> {
  const before = new Set(unpackNames(loan.nodesBefore));
  for (let round = 0; round < 5; round++) {
    const nodes = (await listOwnedNodes(client, owner)).filter(({ metadata }) => !before.has(metadata.name));
    if (nodes.length === 0 && round > 0) return;
    await deleteOwnedNodes(client, owner, nodes);
    await sleep(1000);
  }
}

/** Undoes what a run did to the cluster, and says whether there was one. What cannot be undone now stays on record for another try. */
export async function giveClusterBack(lender: Lender): Promise<boolean> {
  const { client, namespace, owner } = lender;
  const record = await retrying(() => getConfigMap(client, loanRef(lender)));
  if (!record) return false;
  const loan = JSON.parse(String(record.data?.loan)) as Loan;
  const state = stateRef(namespace, owner);
  const problems: string[] = [];
  for (const undo of [
    () => removeWorkloads(lender, loan),
    async () =>
      (await restoreConfigMaps(lender)) &&
      loan.configDigest &&
      waitForDigest(client, state, loan.configDigest),
    () => askProvider(client, state, { cancelAfter: loan.serials, forget: loan.reshapedGroups }),
    () => removeNewNodes(lender, loan),
  ])
    await undo().catch((error: unknown) => problems.push(messageOf(error)));
  if (problems.length > 0)
    throw new Error(
      `the cluster could not be fully restored: ${problems.join("; ")}. \`cleanup --run\` tries again.`,
    );
  await retrying(() => orMissing(client.text("DELETE", configMapPath(loanRef(lender)))));
  return true;
}
