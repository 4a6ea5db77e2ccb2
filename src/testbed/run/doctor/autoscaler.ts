import { readFlags } from "../../../autoscaler/flags.js";
import { lastKnownPatch } from "../../../autoscaler/releases.js";
import { minorOf } from "../../../base/versions.js";
import { flagOf, imageVersion } from "../../../cloud/provider/installation.js";
import type { Program } from "../../../cloud/provider/installation.js";
import type { ProviderStatus } from "../../../cloud/state/store.js";
import type { KubeClient } from "../../../kube/client.js";
import { isHeld } from "../../../kube/lease.js";
import type { Lease } from "../../../kube/lease.js";
import { loadApi } from "../../../kube/library.js";
import { listAll } from "../../../kube/list.js";
import { wasCalledLately } from "../observe/setting.js";
import type { Finding } from "./finding.js";

export function checkCalled(status: ProviderStatus | undefined, autoscalers: Program[]): Finding[] {
  const last = status?.lastRefreshAt;
  if (wasCalledLately(status)) return [];
  const ours = autoscalers.find((program) => flagOf(program, "--cloud-provider") === "externalgrpc");
  let fix =
    "Install the autoscaler's chart with deploy/autoscaler-values.yaml, or start one with --cloud-provider=externalgrpc and --cloud-config. If one runs, check its address and certificates; the provider logs a refused one.";
  if (ours && !flagOf(ours, "--cloud-config")) {
    fix = `Give ${ours.namespace}/${ours.name} a --cloud-config through extraArgs; its chart ignores cloudConfigPath.`;
  } else if (ours) {
    fix = `Read \`kubectl logs -n ${ours.namespace} deploy/${ours.name}\`. Check the cloud-config's address and certificates, and restart it if they have changed.`;
  }
  return [
    {
      check: "no-autoscaler",
      problem: `No autoscaler has called the provider since ${last ?? "it started"}.`,
      fix,
    },
  ];
}

export async function checkAutoscalers(client: KubeClient, autoscalers: Program[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  const leases = await listAll<Lease>(client, "/apis/coordination.k8s.io/v1/leases", {
    fieldSelector: "metadata.name=cluster-autoscaler",
  });
  const isExplained = ({ metadata }: Lease): boolean =>
    autoscalers.some(({ args }) => readFlags(args).text("namespace") === metadata.namespace);
  const all = [
    ...autoscalers.map(({ namespace, name }) => `Deployment ${namespace}/${name}`),
    ...leases
      .filter((lease) => isHeld(lease) && !isExplained(lease))
      .map(({ metadata }) => `the holder of Lease ${metadata.namespace}/${metadata.name}`),
  ];
  if (all.length > 1) {
    findings.push({
      check: "second-autoscaler",
      problem: `${all.length} autoscalers run here: ${all.join(", ")}. In one namespace only one of them leads, and unready fake nodes can halt any of them.`,
      fix: "Remove the other one, or test in a cluster of its own.",
    });
  }

  const { gitVersion } = await (await loadApi(client, "VersionApi")).getCode();
  const minor = minorOf(gitVersion);
  for (const program of autoscalers) {
    const version = imageVersion(program);
    if (!version || version.startsWith(`${minor}.`)) continue;
    findings.push({
      check: "version-skew",
      problem: `${program.namespace}/${program.name} is autoscaler ${version}, but the cluster is ${gitVersion}; it may wait for APIs that are not served.`,
      fix: `Use the last patch of ${minor}, as with --set image.tag=v${lastKnownPatch(minor) ?? `${minor}.PATCH`}.`,
    });
  }
  return findings;
}
