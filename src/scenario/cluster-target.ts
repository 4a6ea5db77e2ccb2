import { setTimeout as sleep } from "node:timers/promises";
import { fitIntoConfigMaps } from "../config/config-map-form.js";
import { defaultMaxNodes } from "../config/limits.js";
import { checkCalled } from "../doctor/autoscaler.js";
import { InputError, messageOf } from "../errors.js";
import type { ProviderClient } from "../grpc/client.js";
import { deleteOwnedNodes, listOwnedNodes } from "../kube/cleanup.js";
import { path, selectorOf } from "../kube/client.js";
import type { KubeClient } from "../kube/client.js";
import { findInstallation, flagOf, locateProvider } from "../kube/deployments.js";
import type { Program } from "../kube/deployments.js";
import type { DirectClient } from "../kube/direct-client.js";
import { listAll } from "../kube/list.js";
import type { Pod } from "../kube/pod.js";
import { readStatus, stateRef } from "../kube/state-store.js";
import type { Progress } from "../progress.js";
import { createConfigSource } from "../provider/config-source.js";
import { borrowConfig } from "./config-loan.js";
import { configOf, patched, startingInput } from "./provider-input.js";
import type { Scenario } from "./scenario.js";
import { fetchMetrics } from "./target.js";
import type { Target } from "./target.js";

export interface ClusterTargetOptions {
  client: DirectClient;
  provider: ProviderClient;
  name?: string;
  namespace?: string;
  configMap?: string;
  providerMetrics?: string;
  autoscalerMetrics?: string;
  progress: Progress;
}

const podsPath = ({ namespace }: Program): string => path`/api/v1/namespaces/${namespace}/pods`;

function podsOf(client: KubeClient, program: Program): Promise<Pod[]> {
  const labelSelector = selectorOf(program.podLabels);
  if (!labelSelector)
    throw new Error(
      `Deployment ${program.namespace}/${program.name} has no matchLabels to find its pods by.`,
    );
  return listAll<Pod>(client, podsPath(program), { labelSelector });
}

function scraper(
  client: KubeClient,
  url: string | undefined,
  program: Program | undefined,
  flag: string,
): () => Promise<string | undefined> {
  return async () => {
    if (url) return fetchMetrics(url);
    const pod = program && (await podsOf(client, program)).find(({ status }) => status?.phase === "Running");
    if (!pod) return undefined;
    const port = Number(flagOf(program, flag)?.split(":").at(-1) ?? 8085);
    return client.text("GET", `${podsPath(program)}/${pod.metadata.name}:${port}/proxy/metrics`, {
      accept: "text/plain",
      timeoutMs: 5000,
    });
  };
}

export async function openCluster(scenario: Scenario, options: ClusterTargetOptions): Promise<Target> {
  const { client, provider, progress } = options;
  const installation = await findInstallation(client);
  const location = locateProvider(installation, options, client.namespace);
  const { owner, namespace } = location;
  const status = await readStatus(client, stateRef(namespace, owner));
  if (!status)
    throw new InputError(
      `No provider named "${owner}" runs in namespace ${namespace}. Install it, or pass --name and --namespace.`,
    );
  const [uncalled] = scenario.autoscalerFlags ? checkCalled(status, installation.autoscalers) : [];
  if (uncalled)
    throw new InputError(`${scenario.file} needs a cluster-autoscaler. ${uncalled.problem} ${uncalled.fix}`);
  const autoscaler = installation.autoscalers.find(
    (program) => flagOf(program, "--cloud-provider") === "externalgrpc",
  );
  const restart = scenario.steps.find(({ type }) => type === "restartAutoscaler");
  if (restart && !autoscaler)
    throw new InputError(
      `${restart.source}: the cluster has no autoscaler Deployment to restart; remove the step, or use a lab.`,
    );
  if (scenario.autoscalerFlags?.length)
    progress("warning: the installed autoscaler keeps its own flags; the scenario's are not applied");

  const { input: installed } = await createConfigSource(client, {
    ...location,
    files: [],
    maxNodes: defaultMaxNodes,
  }).load();
  // The provider may read only its own templates ConfigMap, and kwok serves only the installed partitions.
  const { templates, partitions } = installed.settings;
  const fixed = { configmap: { name: templates.configMap, key: templates.key }, partitions };
  const own = scenario.input && patched(scenario.input, fixed, scenario.input.config.source);
  const whole = startingInput(scenario, own ?? installed);
  const input = own ? fitIntoConfigMaps(whole, configOf(whole)) : whole;
  const loan = borrowConfig(client, location, installed);
  const nodesBefore = new Set((await listOwnedNodes(client, owner)).map(({ metadata }) => metadata.uid));

  /** In rounds, as launches that were under way still arrive. */
  async function removeNewNodes(): Promise<void> {
    for (let round = 0; round < 5; round++) {
      const nodes = (await listOwnedNodes(client, owner)).filter(
        ({ metadata }) => !nodesBefore.has(metadata.uid),
      );
      if (nodes.length === 0 && round > 0) return;
      await deleteOwnedNodes(client, owner, nodes);
      await sleep(1000);
    }
  }

  async function close(removeWorkloads: () => Promise<void>): Promise<void> {
    progress("removing what the run made");
    const problems: string[] = [];
    for (const undo of [removeWorkloads, () => loan.giveBack(), removeNewNodes])
      await undo().catch((error: unknown) => problems.push(messageOf(error)));
    if (problems.length > 0)
      throw new Error(`the cluster could not be fully restored: ${problems.join("; ")}`);
  }

  if (input !== installed) {
    await loan.write(input).catch(async (error: unknown) => {
      await close(async () => {});
      throw error;
    });
  }
  const tagOf = (program: Program | undefined): string | null =>
    /:v?([^:/]+)$/.exec(program?.image ?? "")?.[1] ?? null;
  return {
    client,
    input,
    provider,
    owner,
    versions: { provider: status.release, autoscaler: tagOf(autoscaler), kwok: tagOf(installation.kwoks[0]) },
    autoscalerFlags: autoscaler?.args.filter((arg) => !arg.endsWith("cluster-autoscaler")) ?? [],
    scrape: {
      provider: scraper(client, options.providerMetrics, location.program, "--http-listen"),
      autoscaler: scraper(client, options.autoscalerMetrics, autoscaler, "--address"),
    },
    configure: (next) => loan.write(next),
    async restartAutoscaler() {
      if (!autoscaler) return;
      for (const { metadata } of await podsOf(client, autoscaler))
        await client.text("DELETE", `${podsPath(autoscaler)}/${metadata.name}`);
    },
    checkHealth() {},
    close,
  };
}
