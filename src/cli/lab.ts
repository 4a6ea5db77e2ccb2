import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { InputError } from "../base/errors.js";
import { isAlive } from "../base/process-id.js";
import { createKubeClient } from "../kube/direct-client.js";
import type { Page } from "../kube/list.js";
import { installKubectl } from "../testbed/run/install/kubectl.js";
import { gatherPrograms } from "../testbed/run/install/programs.js";
import type { ProgramChoices } from "../testbed/run/install/programs.js";
import { logFile, tailOf } from "../testbed/run/lab/processes.js";
import { labDirectory, labNames, requireRecord, stopLab } from "../testbed/run/lab/registry.js";
import type { LabRecord } from "../testbed/run/lab/registry.js";
import type { OutputFlags } from "./flags.js";
import { interruptSignal } from "./interrupt.js";
import { print, printResult, progress, table } from "./output.js";

interface LabSummary {
  name: string;
  phase: LabRecord["phase"];
  health: "healthy" | "unhealthy" | null;
  nodes: number | null;
  kubeconfig: string | null;
  address: string | null;
  problems: string[];
}

async function countNodes(kubeconfig: string): Promise<number | null> {
  const client = createKubeClient({ kubeconfig });
  try {
    const page = await client.json<Page<unknown>>("GET", "/api/v1/nodes", {
      query: { limit: "1" },
      timeoutMs: 5000,
    });
    return page.items.length + (page.metadata.remainingItemCount ?? 0);
  } catch {
    return null;
  } finally {
    client.close();
  }
}

async function summarise(name: string): Promise<LabSummary> {
  const { phase: recorded, supervisor, deaths, info } = requireRecord(name);
  const isOrphaned = supervisor !== undefined && !(await isAlive(supervisor));
  const phase = isOrphaned ? "failed" : recorded;
  const nodes = info ? await countNodes(info.kubeconfig) : null;
  const problems = deaths.map(({ report }) => report);
  if (isOrphaned) problems.push(`its supervisor is gone; \`lab up ${name}\` starts it again`);
  else if (info && nodes === null) problems.push("the API server does not answer");
  const health =
    problems.length > 0 || phase === "failed" ? "unhealthy" : phase === "running" ? "healthy" : null;
  return {
    name,
    phase,
    health,
    nodes,
    kubeconfig: info?.kubeconfig ?? null,
    address: info?.address ?? null,
    problems,
  };
}

export async function list(flags: OutputFlags): Promise<void> {
  const labs = await Promise.all(labNames().map(summarise));
  printResult(flags, labs, () => {
    const rows = labs.map(({ name, phase, health, nodes, address }) => [
      name,
      phase,
      health ?? "-",
      nodes ?? "-",
      address ?? "-",
    ]);
    const problems = labs.flatMap(({ name, problems: reports }) =>
      reports.map((report) => `\n${name}: ${report}`),
    );
    return [table(["NAME", "PHASE", "HEALTH", "NODES", "PROVIDER"], rows), ...problems].join("\n");
  });
}

export function kubeconfig(name = "default", flags: { path: boolean }): void {
  const { info } = requireRecord(name);
  if (!info) throw new Error(`Lab "${name}" is not running. Start it with \`lab up ${name}\`.`);
  print(flags.path ? info.kubeconfig : readFileSync(info.kubeconfig, "utf8").trimEnd());
}

export async function logs(
  name = "default",
  component: string | undefined,
  flags: { tail: number },
): Promise<void> {
  requireRecord(name);
  const directory = labDirectory(name);
  const all = readdirSync(dirname(logFile(directory, "any"))).map((file) => basename(file, ".log"));
  const chosen = all.filter(
    (other) => !component || other === component || other.startsWith(`${component}-`),
  );
  if (chosen.length === 0)
    throw new InputError(`Lab "${name}" has no component "${component}"; it has ${all.join(", ")}.`);
  for (const other of chosen) {
    if (chosen.length > 1) print(`==> ${other} <==`);
    print(await tailOf(logFile(directory, other), flags.tail));
  }
}

export async function down(name = "default", flags: { keep: boolean }): Promise<void> {
  requireRecord(name);
  await stopLab(name, flags);
  print(
    flags.keep ? `Lab "${name}" is stopped; \`lab up ${name}\` resumes it.` : `Lab "${name}" is removed.`,
  );
}

export async function install(flags: ProgramChoices & OutputFlags & { kubectl?: boolean }): Promise<void> {
  const context = { progress, signal: interruptSignal() };
  const { binaries, kwok, autoscaler } = await gatherPrograms({
    ...flags,
    autoscaler: flags.autoscaler ?? (flags.autoscalerImage ? undefined : false),
    kwok: "require",
    ...context,
  });
  const paths = {
    ...binaries,
    kwok: kwok ?? "",
    ...(autoscaler && { "cluster-autoscaler": autoscaler.binary }),
    ...(flags.kubectl && { kubectl: await installKubectl(binaries["kube-apiserver"], context) }),
  };
  printResult(flags, paths, () => table(["BINARY", "PATH"], Object.entries(paths)));
}
