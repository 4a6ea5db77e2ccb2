import { existsSync } from "node:fs";
import { cachedFile, installFromFirst, onPath } from "./cache.js";
import type { InstallContext } from "./cache.js";
import { kwokRelease } from "./official-releases.js";
import { goInstall } from "./package-managers.js";

// The last release with built-in stages; later ones work too.
const version = "v0.7.0";
const entry = `kwok-${version}`;

export function findKwok(): string | undefined {
  return onPath("kwok") ?? [cachedFile(entry, "kwok")].find(existsSync);
}

/** Go comes first, as it verifies what it fetches; but it takes minutes. */
export async function installKwok(context: InstallContext, { mayCompile = true } = {}): Promise<string> {
  const compiled = mayCompile ? [goInstall(`sigs.k8s.io/kwok/cmd/kwok@${version}`, context)] : [];
  const fix = mayCompile ? "Put kwok on PATH." : "Put kwok on PATH, or build it with `lab install`.";
  return (
    findKwok() ??
    installFromFirst({ entry, name: "kwok", fix }, [...compiled, kwokRelease(version, context)], context)
  );
}
