import { defaultsOf } from "../../../autoscaler/defaults.js";
import { readFlags } from "../../../autoscaler/flags.js";
import { InputError } from "../../../base/errors.js";
import { defaultMaxNodes } from "../../../cloud/config/limits.js";
import { createConfigSource } from "../../../cloud/provider/config-source.js";
import type { Loaded } from "../../../cloud/provider/config-source.js";
import {
  findInstallation,
  flagOf,
  imageVersion,
  locateProvider,
} from "../../../cloud/provider/installation.js";
import { listOwnedNodes } from "../../../cloud/state/cleanup.js";
import type { ProviderStatus } from "../../../cloud/state/store.js";
import { hasStatus } from "../../../kube/api-error.js";
import type { DirectClient } from "../../../kube/direct-client.js";
import { discoverSetting } from "../observe/setting.js";
import type { Setting } from "../observe/setting.js";
import { snapshot } from "../observe/snapshot.js";
import { checkAutoscalers, checkCalled } from "./autoscaler.js";
import { checkCsiNodes } from "./csi-nodes.js";
import type { Finding } from "./finding.js";
import { checkGroups } from "./groups.js";
import { checkKwok } from "./kwok.js";
import { checkRights } from "./rights.js";
import {
  checkKilledRun,
  checkNamesakes,
  checkSameConfig,
  checkState,
  listProviders,
  withOtherProviders,
} from "./state.js";
import { checkStuck } from "./stuck.js";

export interface DoctorOptions {
  kubeconfig?: string;
  name?: string;
  namespace?: string;
  configMap?: string;
  serviceAccount?: string;
  files: string[];
}

export interface Diagnosis {
  name: string;
  namespace: string;
  findings: Finding[];
}

/** Only reads. A check that the caller has no right to make is itself a finding. */
export async function diagnose(client: DirectClient, options: DoctorOptions): Promise<Diagnosis> {
  const findings: Finding[] = [];
  async function attempt<Result>(look: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await look();
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      findings.push({
        check: "cannot-check",
        problem: error.message,
        fix: "Run doctor as a user who may read the whole cluster.",
      });
      return undefined;
    }
  }
  const run = (check: () => Promise<Finding[]>): Promise<unknown> =>
    attempt(async () => findings.push(...(await check())));

  const installation = (await attempt(() => findInstallation(client))) ?? {
    providers: [],
    autoscalers: [],
    kwoks: [],
    operators: [],
  };
  const provider = locateProvider(installation, options, client.namespace);
  const { owner, namespace, program } = provider;
  const maxNodes = Number((program && flagOf(program, "--max-nodes")) ?? defaultMaxNodes);
  let loaded: Loaded | undefined;
  try {
    loaded = await attempt(() =>
      createConfigSource(client, { ...provider, files: options.files, maxNodes }).load(),
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const fix =
      "Correct it as the message says; `validate -f` checks files offline. A running provider keeps its last good configuration meanwhile.";
    findings.push({ check: error.kind ?? "invalid-config", problem: error.message, fix });
  }

  const config = loaded?.config;
  const templates =
    config?.settings.readNodesFrom === "configmap" ? [config.settings.templates.configMap] : [];
  await run(() =>
    checkRights(
      client,
      provider,
      options.files.length > 0 ? [] : [provider.configMap, ...templates],
      config,
      options.serviceAccount,
    ),
  );
  let status: ProviderStatus | undefined;
  const discover = (): Promise<Setting> =>
    discoverSetting(client, { installation, location: provider, status }, options);
  await run(async () => {
    const { findings: ofState, ...state } = await checkState(client, provider);
    status = state.status;
    const isUnreadable = ofState[0]?.check === "corrupt-state";
    return [...ofState, ...(isUnreadable ? [] : checkCalled(status, installation.autoscalers))];
  });
  const providers = (await attempt(() => listProviders(client))) ?? [];
  findings.push(...checkNamesakes(providers, owner));
  await run(() => checkKilledRun(client, provider));
  await run(() => checkAutoscalers(client, installation.autoscalers));
  const isGuessed = !program && options.files.length === 0;
  const isRunning = status && !findings.some(({ check }) => check === "provider-not-running");
  const mismatch =
    loaded && isGuessed && isRunning ? await checkSameConfig(client, provider, loaded.input) : [];
  findings.push(...mismatch);
  if (config && mismatch.length === 0) {
    await run(async () => {
      const nodes = await listOwnedNodes(client, owner);
      const { versions, autoscalerFlags, autoscalerDefaults } = await discover();
      const [other] = installation.autoscalers;
      const version = versions.autoscaler ?? (other && imageVersion(other));
      const known = { version, flags: readFlags(autoscalerFlags, defaultsOf(version, autoscalerDefaults)) };
      return [
        ...(await checkKwok(client, nodes, config, installation.kwoks)),
        ...checkGroups(config, nodes, known),
        ...(await checkCsiNodes(client, owner, config, known)),
      ];
    });
    await run(async () => checkStuck(await snapshot(client, await discover(), config)));
  }
  return { name: owner, namespace, findings: withOtherProviders(findings, providers, provider) };
}
