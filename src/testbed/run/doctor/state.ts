import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../../base/errors.js";
import { someOf } from "../../../base/wording.js";
import { digestOfInput } from "../../../cloud/config/digest.js";
import type { Input } from "../../../cloud/config/documents.js";
import { keys } from "../../../cloud/config/keys.js";
import type { ProviderLocation } from "../../../cloud/provider/installation.js";
import { isGone } from "../../../cloud/state/holder.js";
import { ledgerIn, readStatus, stateRef, statusIn } from "../../../cloud/state/store.js";
import type { ProviderStatus } from "../../../cloud/state/store.js";
import type { KubeClient } from "../../../kube/client.js";
import { getConfigMap } from "../../../kube/config-maps.js";
import type { ConfigMap } from "../../../kube/config-maps.js";
import { listAll } from "../../../kube/list.js";
import { findBorrower } from "../cluster-loan.js";
import type { Finding } from "./finding.js";

type Named = Pick<ProviderLocation, "owner" | "namespace">;

/** The provider's own account of itself, and what is wrong with where it keeps that. */
export async function checkState(
  client: KubeClient,
  { program, owner, namespace }: ProviderLocation,
): Promise<{ status: ProviderStatus | undefined; findings: Finding[] }> {
  const ref = stateRef(namespace, owner);
  const state = await getConfigMap(client, ref);
  const findings: Finding[] = [];
  let status: ProviderStatus | undefined;
  try {
    status = statusIn(state, ref);
    ledgerIn(state, ref);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const fix = `Stop the provider, and run \`kubectl delete configmap -n ${namespace} ${ref.name}\`. That drops unfinished requests, and no node.`;
    return { status, findings: [{ check: "corrupt-state", problem: error.message, fix }] };
  }
  if (program && !program.isReady) {
    findings.push({
      check: "provider-not-running",
      problem: `Deployment ${program.namespace}/${program.name} has no ready pod.`,
      fix: `See why with \`kubectl describe pods -n ${program.namespace}\` and \`kubectl logs -n ${program.namespace} deploy/${program.name}\`.`,
    });
  } else if (!status || (await isGone(state?.data?.holder))) {
    findings.push({
      check: "provider-not-running",
      problem: status
        ? `The provider "${owner}" has stopped.`
        : `No provider named "${owner}" has written its state in namespace ${namespace}.`,
      fix: "Start it, or pass the --name and --namespace that it runs with.",
    });
  }
  return { status, findings };
}

/** A provider that was started with -f has groups which the ConfigMaps know nothing of. */
export async function checkSameConfig(
  client: KubeClient,
  { namespace, owner }: Named,
  input: Input,
): Promise<Finding[]> {
  const digest = digestOfInput(input);
  let status: ProviderStatus | undefined;
  // It takes a moment to read an edit.
  for (let look = 0; look < 10; look++) {
    status = await readStatus(client, stateRef(namespace, owner));
    if (status?.configDigest === digest) return [];
    await sleep(500);
  }
  return [
    {
      check: "other-config",
      problem:
        "The provider's configuration is not the one in the ConfigMaps, so no group or pod was checked.",
      fix: status?.configError
        ? `It has refused the latest edit, and keeps the one before: ${status.configError}`
        : "Pass the -f or --config-map that it runs with, or see whether it still runs.",
    },
  ];
}

/** The providers that have state in the cluster, and have not stopped. */
export async function listProviders(client: KubeClient): Promise<Named[]> {
  const states = await listAll<ConfigMap>(client, "/api/v1/configmaps", { labelSelector: keys.owner });
  const areGone = await Promise.all(states.map(({ data }) => isGone(data?.holder)));
  return states
    .filter((_, index) => !areGone[index])
    .map(({ metadata: { labels, namespace = "" } }) => ({ owner: labels?.[keys.owner] ?? "", namespace }));
}

/** A provider that nothing calls, or that is not there, may not be the one that was meant. */
export function withOtherProviders(findings: Finding[], providers: Named[], asked: Named): Finding[] {
  const others = providers
    .filter(({ owner, namespace }) => namespace === asked.namespace && owner !== asked.owner)
    .map(({ owner }) => `--name ${owner}`);
  return findings.map((finding) =>
    others.length > 0 && (finding.check === "no-autoscaler" || finding.check === "provider-not-running")
      ? { ...finding, fix: `${finding.fix} To check another provider of this namespace: ${someOf(others)}.` }
      : finding,
  );
}

/** The lock is per namespace, but the name marks nodes in the whole cluster. */
export function checkNamesakes(providers: Named[], owner: string): Finding[] {
  const held = providers.filter((each) => each.owner === owner).map(({ namespace }) => namespace);
  if (held.length < 2) return [];
  return [
    {
      check: "second-provider",
      problem: `Providers named "${owner}" have their state in the namespaces ${held.join(" and ")}, and each would count the other's nodes as its own.`,
      fix: "Give one another --name, or delete the state ConfigMap of the one that no longer runs.",
    },
  ];
}

export async function checkKilledRun(
  client: KubeClient,
  { namespace, owner }: ProviderLocation,
): Promise<Finding[]> {
  const borrower = await findBorrower({ client, namespace, owner });
  if (!borrower) return [];
  const state = borrower.isGone ? "was killed, and left" : "is under way or was killed. It has put";
  return [
    {
      check: "killed-run",
      problem: `A run (${borrower.description}) ${state} its workloads and configuration in the cluster.`,
      fix: "Unless it is still under way, undo it with `cleanup --run`.",
    },
  ];
}
