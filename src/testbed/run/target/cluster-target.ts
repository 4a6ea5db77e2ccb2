import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { noteOnRelease } from "../../../autoscaler/releases.js";
import { InputError } from "../../../base/errors.js";
import type { Progress } from "../../../base/progress.js";
import { fitIntoConfigMaps, templatesText, toYaml } from "../../../cloud/config/config-map-form.js";
import { digestOfInput } from "../../../cloud/config/digest.js";
import type { Input } from "../../../cloud/config/documents.js";
import { configOf, patched } from "../../../cloud/config/input.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import { groupNamedBy } from "../../../cloud/fleet/ownership.js";
import type { ProviderClient } from "../../../cloud/grpc/client.js";
import { createConfigSource } from "../../../cloud/provider/config-source.js";
import { findInstallation, locateProvider } from "../../../cloud/provider/installation.js";
import { listOwnedNodes } from "../../../cloud/state/cleanup.js";
import { askProvider, waitForDigest, waitForStatus } from "../../../cloud/state/requests.js";
import { readStatus, stateRef } from "../../../cloud/state/store.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { startingInput } from "../../input/scenario/provider-input.js";
import type { Scenario } from "../../input/scenario/scenario.js";
import { allSteps } from "../../input/scenario/step.js";
import { kindsMadeBy } from "../../input/workload/workload.js";
import { Clock } from "../clock/clock.js";
import { borrowCluster, changeConfigMap, findBorrower, giveClusterBack } from "../cluster-loan.js";
import type { Lender } from "../cluster-loan.js";
import { checkCalled } from "../doctor/autoscaler.js";
import { discoverSetting, ourAutoscaler } from "../observe/setting.js";
import type { SettingHints } from "../observe/setting.js";
import { restartPods } from "./restart-pods.js";
import type { Target } from "./target.js";

export interface ClusterTargetOptions extends SettingHints {
  client: DirectClient;
  provider: ProviderClient;
  name?: string;
  namespace?: string;
  configMap?: string;
  progress: Progress;
}

/** The autoscaler copies a group's live node and keeps that copy, so it would go on simulating the old shape. */
async function reshapedGroups(
  { client, owner }: Lender,
  scenario: Scenario,
  installed: Input,
  input: Input,
): Promise<string[]> {
  const before = new Map(configOf(installed).groups.map((group) => [group.id, group]));
  const shapeOf = (id: string, groups: typeof before): unknown => {
    return groups
      .get(id)
      ?.offerings.map(({ template, equipment }) => [
        template.labels,
        template.taints,
        template.status.allocatable,
        equipment,
      ]);
  };
  const after = new Map(configOf(input).groups.map((group) => [group.id, group]));
  const reshaped = [...after.keys()].filter(
    (id) => !isDeepStrictEqual(shapeOf(id, before), shapeOf(id, after)),
  );
  const populated = (await listOwnedNodes(client, owner))
    .map(groupNamedBy)
    .find((id) => reshaped.includes(id ?? ""));
  if (populated !== undefined && scenario.autoscalerFlags) {
    throw new InputError(
      `${scenario.file}: group "${populated}" has nodes of another shape in the cluster, which the autoscaler would take as its template. Rename the scenario's group, or scale the cluster's to zero.`,
    );
  }
  return reshaped;
}

export async function openCluster(scenario: Scenario, options: ClusterTargetOptions): Promise<Target> {
  const { client, provider, progress } = options;
  const installation = await findInstallation(client);
  const location = locateProvider(installation, options, client.namespace);
  const { owner, namespace } = location;
  const [lender, state] = [{ client, namespace, owner }, stateRef(namespace, owner)];
  const status = await readStatus(client, state);
  if (!status)
    throw new InputError(
      `No provider named "${owner}" runs in namespace ${namespace}. Install it, or pass --name and --namespace.`,
    );
  const setting = await discoverSetting(client, { installation, location, status }, options);
  const [uncalled] =
    scenario.autoscalerFlags && !setting.hasAutoscaler ? checkCalled(status, installation.autoscalers) : [];
  if (uncalled)
    throw new InputError(`${scenario.file} needs a cluster-autoscaler. ${uncalled.problem} ${uncalled.fix}`);
  const autoscaler = ourAutoscaler(installation);
  const steps = allSteps(scenario.steps);
  const restart = steps.find(({ restartsAutoscaler }) => restartsAutoscaler);
  if (restart && !autoscaler)
    throw new InputError(
      `${restart.source}: the cluster has no autoscaler Deployment to restart; remove the step, or use a lab.`,
    );
  const traffic = steps.find(({ type }) => type === "traffic");
  if (traffic)
    throw new InputError(
      `${traffic.source}: only a lab can serve traffic as metrics; drop --kubeconfig, or use a curve.`,
    );
  if (scenario.autoscalerFlags?.length)
    progress("warning: the installed autoscaler keeps its own flags; the scenario's are not applied");
  if (scenario.priorities)
    progress("warning: the installed autoscaler keeps its own priorities; the scenario's are not applied");
  if (scenario.scheduler)
    progress("warning: the installed scheduler keeps its own configuration; the scenario's is not applied");
  if (scenario.steps.some(({ isSetup }) => isSetup))
    progress(
      "warning: the installed autoscaler and scheduler go on working during the setup, and that scheduler places every pod",
    );
  if ((scenario.speed ?? 1) !== 1)
    progress(
      `warning: the installed programs keep their own time, so the scenario runs at speed 1 and not ${scenario.speed}`,
    );
  if (setting.hasAutoscaler && setting.autoscalerFlags.length === 0)
    progress(
      "warning: the autoscaler is no Deployment of this cluster, so its version and flags are unknown, and explanations assume the defaults",
    );

  const note = noteOnRelease(setting.versions.autoscaler, setting.autoscalerDefaults !== undefined);
  if (note && setting.autoscalerFlags.length > 0) progress(`warning: ${note}`);

  const borrower = await findBorrower(lender);
  if (borrower && !borrower.isGone)
    throw new InputError(
      `Another run (${borrower.description}) has this provider. Wait for it or, if it was killed, run \`cleanup --run\`.`,
    );
  if (borrower) {
    progress("undoing what a killed run left behind");
    await giveClusterBack(lender);
  }

  const { input: installed } = await createConfigSource(client, {
    ...location,
    files: [],
    maxNodes: defaultMaxNodes,
  }).load();
  // The provider may read only its own templates ConfigMap, and kwok serves only the installed partitions.
  const { templates, partitions } = installed.settings;
  const fixed = { configmap: { name: templates.configMap, key: templates.key }, partitions };
  const own = scenario.input && patched(scenario.input, fixed, scenario.input.config.source);
  const whole = startingInput(scenario, own ?? installed, options.progress);
  const input = own ? fitIntoConfigMaps(whole, configOf(whole)) : whole;
  const reshaped = await reshapedGroups(lender, scenario, installed, input);
  const runId = randomBytes(6).toString("hex");
  const kinds = steps.flatMap(({ workloads = [], kinds: others = [] }) => [
    ...workloads.flatMap(kindsMadeBy),
    ...others,
  ]);
  await borrowCluster(lender, {
    runId,
    kinds: [...new Map(kinds.map((kind) => [`${kind.apiVersion} ${kind.kind}`, kind])).values()],
    reshapedGroups: reshaped,
  });

  async function configure(next: Input): Promise<void> {
    if (next.templates !== installed.templates && next.settings.readNodesFrom === "configmap")
      await changeConfigMap(lender, templates.configMap, { [templates.key]: templatesText(next) });
    await changeConfigMap(lender, location.configMap, { config: toYaml(next.config.value) });
    await waitForDigest(client, state, digestOfInput(next));
  }
  async function close(): Promise<void> {
    progress("removing what the run made");
    await giveClusterBack(lender);
  }
  try {
    if (input !== installed) await configure(input);
    if (reshaped.length > 0 && scenario.autoscalerFlags) {
      progress("waiting for the autoscaler to forget the groups' old shapes");
      await askProvider(client, state, { forget: reshaped });
      const problem = (): string =>
        "the autoscaler did not forget the groups' old shapes in 2 minutes; restart it, and run again";
      await waitForStatus(
        client,
        state,
        ({ toForget = [] }) => !toForget.some((id) => reshaped.includes(id)),
        problem,
        120_000,
      );
    }
  } catch (error) {
    await close();
    throw error;
  }
  return {
    client,
    provider,
    setting,
    clock: new Clock(),
    isFollowable: false,
    runId,
    input,
    configure,
    async restartAutoscaler(signal) {
      if (autoscaler) await restartPods(client, autoscaler, state, signal);
    },
    checkHealth() {},
    stoppedPrograms: () => [],
    close,
  };
}
