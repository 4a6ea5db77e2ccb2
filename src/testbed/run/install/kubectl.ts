import { installFromFirst, onPath } from "./cache.js";
import type { InstallContext } from "./cache.js";
import { defaultKubernetesVersion, versionOf } from "./control-plane.js";
import { kubernetesRelease } from "./official-releases.js";
import { conda } from "./package-managers.js";

/** The kubectl on PATH, or else the one of this API server's version. */
export async function installKubectl(apiServer: string, context: InstallContext): Promise<string> {
  const version = (await versionOf(apiServer)) ?? defaultKubernetesVersion;
  const sources = [
    conda(`kubernetes-client=${version}`, context),
    kubernetesRelease(["kubectl"], version, context),
  ];
  const wanted = { entry: `kubectl-${version}`, name: "kubectl", fix: "Put kubectl on PATH." };
  return onPath("kubectl") ?? installFromFirst(wanted, sources, context);
}
