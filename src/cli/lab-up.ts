import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readFiles } from "../config/documents.js";
import { defaultConfigMap } from "../config/keys.js";
import { InputError } from "../errors.js";
import { findAutoscaler, howToSupplyAutoscaler } from "../lab/autoscaler.js";
import { findControlPlane, onPath } from "../lab/binaries.js";
import { components } from "../lab/control-plane.js";
import type { LabInfo } from "../lab/lab.js";
import { logFile, tailOf } from "../lab/processes.js";
import { checkForLab, exampleInput } from "../lab/provider-config.js";
import { isAlive, labDirectory, readRecord, stopLab } from "../lab/registry.js";
import type { LabSettings } from "../lab/registry.js";
import { supervise } from "../lab/supervisor.js";
import { packageFile } from "../package-files.js";
import { readSource } from "../read-source.js";
import { interruptSignal } from "./interrupt.js";
import { print, progress, shellLine } from "./output.js";

interface UpFlags extends Partial<Record<`${string}Arg`, string[]>> {
  file?: string[];
  foreground: boolean;
  keep: boolean;
  kubernetesVersion?: string;
  autoscaler?: string;
  autoscalerImage?: string;
}

function describe(name: string, info: LabInfo, isForeground: boolean): string {
  const main = packageFile("dist/cli/main.js");
  const isInCheckout = relative(process.cwd(), main) === "dist/cli/main.js";
  const isInstalled = !isInCheckout && onPath("kwok-grpc-provider") && !process.env.npm_command;
  const self = isInstalled
    ? "kwok-grpc-provider"
    : shellLine(["node", isInCheckout ? "dist/cli/main.js" : main]);
  const { file, args } = info.autoscalerCommand;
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
      ? "The autoscaler is running as:"
      : `No autoscaler was found. ${howToSupplyAutoscaler}\nOr start one yourself:`,
    `  ${shellLine([file, ...args])}`,
    "",
    "Try:",
    `  ${self} ${shellLine(["scale", info.firstGroup, "100", "--address", info.address])}`,
    `  ${self} ${shellLine(["groups", "--address", info.address])}`,
    `  ${shellLine(["kubectl", "--kubeconfig", info.kubeconfig, "get", "nodes"])}`,
    "",
    isForeground ? "Ctrl-C stops the lab." : `\`${self} lab down ${name}\` removes the lab.`,
  ].join("\n");
}

/** Runs this same command again in the foreground of its own session, and waits for its lab. */
async function detach(name: string, signal: AbortSignal): Promise<LabInfo> {
  const log = logFile(labDirectory(name), "supervisor");
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  const output = openSync(log, "w");
  const [main = "", lab = "", verb = "", ...rest] = process.argv.slice(1);
  const child = spawn(process.execPath, [main, lab, verb, "--foreground", "--keep", ...rest], {
    detached: true,
    stdio: ["ignore", output, output],
  });
  closeSync(output);
  signal.addEventListener("abort", () => child.kill());
  progress(`starting lab "${name}"`);
  while (child.exitCode === null && child.signalCode === null) {
    const record = readRecord(name);
    if (record?.info && record.supervisor?.pid === child.pid && !signal.aborted) {
      child.unref();
      return record.info;
    }
    await sleep(100);
  }
  throw new Error(
    `lab "${name}" did not start; \`lab logs ${name}\` has more, and \`lab down ${name}\` removes it.\n${await tailOf(log, 25)}`,
  );
}

export async function up(givenName: string | undefined, flags: UpFlags): Promise<void> {
  const name = givenName ?? "default";
  const earlier = readRecord(name);
  if (await isAlive(earlier?.supervisor)) {
    throw new InputError(
      `Lab "${name}" is already ${earlier?.phase}. Stop it with \`lab down ${name}\`, or use another name.`,
    );
  }
  const hasData = earlier?.hasData ?? false;
  const kept = hasData ? earlier?.settings : undefined;
  const isAutoscalerGiven = (flags.autoscaler ?? flags.autoscalerImage) !== undefined;
  const settings: LabSettings = {
    kubernetesVersion: flags.kubernetesVersion ?? kept?.kubernetesVersion,
    autoscaler: (isAutoscalerGiven ? undefined : kept?.autoscaler) ?? findAutoscaler(flags),
    args: Object.fromEntries(
      components.map((part) => [part, flags[`${part.replace("-m", "M")}Arg`] ?? kept?.args[part]]),
    ),
  };
  const given = flags.file && readFiles(await Promise.all(flags.file.map(readSource)), defaultConfigMap);
  const input = given ?? (hasData ? undefined : await exampleInput());
  for (const warning of input ? checkForLab(input) : []) progress(`warning: ${warning}`);
  await findControlPlane(progress, settings.kubernetesVersion);
  if (earlier) await stopLab(name, { keep: true });

  const signal = interruptSignal();
  if (givenName !== undefined && !flags.foreground)
    return print(describe(name, await detach(name, signal), false));
  // Data that an earlier `lab down --keep` saved is never removed by a Ctrl-C.
  const keep = flags.keep || hasData;
  await supervise({
    name,
    settings,
    input,
    hasData,
    keep,
    signal,
    progress,
    onReady: (info) => print(describe(name, info, true)),
  });
}
