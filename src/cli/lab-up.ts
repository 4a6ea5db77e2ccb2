import { relative } from "node:path";
import { InputError, messageOf } from "../base/errors.js";
import { packageFile } from "../base/package-files.js";
import { isAlive } from "../base/process-id.js";
import { readSource } from "../base/read-source.js";
import { readFiles } from "../cloud/config/documents.js";
import { defaultConfigMap } from "../cloud/config/keys.js";
import { kindOfChoice } from "../testbed/run/install/autoscaler.js";
import { onPath } from "../testbed/run/install/cache.js";
import { gatherPrograms } from "../testbed/run/install/programs.js";
import type { ProgramChoices } from "../testbed/run/install/programs.js";
import { showActivity } from "../testbed/run/lab/activity.js";
import { componentNames } from "../testbed/run/lab/component-names.js";
import { detach } from "../testbed/run/lab/detach.js";
import type { LabInfo } from "../testbed/run/lab/lab.js";
import { checkForLab, exampleInput } from "../testbed/run/lab/provider-config.js";
import { readRecord, stopLab } from "../testbed/run/lab/registry.js";
import type { LabSettings } from "../testbed/run/lab/registry.js";
import { supervise } from "../testbed/run/lab/supervisor.js";
import { interruptSignal } from "./interrupt.js";
import { print, progress, shellLine } from "./output.js";

interface UpFlags extends ProgramChoices, Partial<Record<`${string}Arg`, string[]>> {
  file?: string[];
  foreground: boolean;
  keep: boolean;
  pools?: boolean;
}

function describe(name: string, info: LabInfo, isForeground: boolean): string {
  const main = packageFile("dist/cli/main.js");
  const isInCheckout = relative(process.cwd(), main) === "dist/cli/main.js";
  const isInstalled = !isInCheckout && onPath("kwok-grpc-provider") && !process.env.npm_command;
  // Absolute, since another terminal may start in another directory.
  const self = isInstalled ? "kwok-grpc-provider" : shellLine(["node", main]);
  const { file, args } = info.autoscalerCommand;
  const load = info.hasAutoscaler
    ? ["pools", "apply", "--kubeconfig", info.kubeconfig, "-f", packageFile("examples/pods.yaml")]
    : ["scale", info.firstGroup, "100", "--address", info.address];
  return [
    `Lab "${name}" is up.`,
    "",
    `  kubeconfig:    ${info.kubeconfig}`,
    `  cloud-config:  ${info.cloudConfig}`,
    `  provider:      ${info.address}`,
    `  metrics:       http://${info.httpAddress}/metrics`,
    `  kwok:          ${info.kwok ?? `not found, so pods are bound but never run; \`${self} lab install\` adds it`}`,
    "",
    info.hasAutoscaler
      ? `Autoscaler ${info.autoscalerVersion ?? "(version unknown)"} is running as:`
      : "No autoscaler is running. Pass --autoscaler with a path, a version or auto, or start one yourself:",
    `  ${shellLine([file, ...args])}`,
    "",
    info.hasAutoscaler
      ? "Paste this line into another terminal to make pods pending, and the nodes come:"
      : "Try:",
    `  ${self} ${shellLine(load)}`,
    ...(info.hasAutoscaler ? ["", "To look around:"] : []),
    `  ${self} ${shellLine(["groups", "--address", info.address])}`,
    `  ${shellLine(["kubectl", "--kubeconfig", info.kubeconfig, "get", "nodes"])}`,
    "",
    isForeground ? "Ctrl-C stops the lab." : `\`${self} lab down ${name}\` removes the lab.`,
  ].join("\n");
}

/** What the flags leave open stays as the stopped lab had it. */
function choicesOf(flags: UpFlags, kept: LabSettings | undefined): ProgramChoices {
  const kubernetesVersion = flags.kubernetesVersion ?? kept?.kubernetesVersion;
  const { autoscaler, autoscalerImage } = flags;
  if ((autoscaler ?? autoscalerImage) !== undefined)
    return { kubernetesVersion, autoscaler, autoscalerImage };
  if (kept?.refusesAutoscaler) return { kubernetesVersion, autoscaler: false };
  const { image, version, binary } = kept?.autoscaler ?? {};
  return { kubernetesVersion, autoscalerImage: image, autoscaler: image ? undefined : (version ?? binary) };
}

export async function up(givenName: string | undefined, flags: UpFlags): Promise<void> {
  const name = givenName ?? "default";
  const earlier = readRecord(name);
  if (await isAlive(earlier?.supervisor)) {
    throw new InputError(
      `Lab "${name}" is already ${earlier?.phase}. Stop it with \`lab down ${name}\`, adding --keep to keep its data, or use another name.`,
    );
  }
  const hasData = earlier?.hasData ?? false;
  const kept = hasData ? earlier?.settings : undefined;
  const args = Object.fromEntries(
    componentNames.map((part) => [part, flags[`${part.replace("-m", "M")}Arg`] ?? kept?.args[part]]),
  );
  const given = flags.file && readFiles(await Promise.all(flags.file.map(readSource)), defaultConfigMap);
  const written = given ?? (hasData ? undefined : await exampleInput());
  const input = written && checkForLab(written, progress);
  const signal = interruptSignal();
  const isDownloading = flags.autoscaler && kindOfChoice(flags.autoscaler) !== "path";
  const choices = choicesOf(flags, kept);
  const programs = await gatherPrograms({
    ...choices,
    hasCluster: hasData,
    kwok: isDownloading ? "download" : "find",
    isAutoscalerOptional: true,
    progress,
    signal,
  });
  if (earlier) await stopLab(name, { keep: true });

  const plan = {
    name,
    programs,
    args,
    input,
    hasData,
    hasPools: flags.pools ?? kept?.hasPools,
    refusesAutoscaler: choices.autoscaler === false || undefined,
  };
  if (givenName !== undefined && !flags.foreground) {
    progress(`starting lab "${name}"`);
    return print(describe(name, await detach(plan, signal), false));
  }
  await supervise({
    ...plan,
    // Data that an earlier `lab down --keep` saved is never removed by a Ctrl-C.
    keep: flags.keep || hasData,
    signal,
    progress,
    onReady({ info, client }, stopping) {
      print(describe(name, info, true));
      if (!info.hasAutoscaler) return;
      showActivity(client, progress, stopping).catch((error: unknown) => {
        if (!stopping.aborted) progress(`warning: cannot show pods and nodes: ${messageOf(error)}`);
      });
    },
  });
}
