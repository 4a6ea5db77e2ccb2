import { execa } from "../../../base/exec.js";
import { installFromFirst, onPath } from "./cache.js";
import type { InstallContext } from "./cache.js";
import { etcdRelease, kubernetesRelease } from "./official-releases.js";
import { conda } from "./package-managers.js";

export const defaultKubernetesVersion = "1.34.3";

const kubernetesNames = ["kube-apiserver", "kube-scheduler", "kube-controller-manager"] as const;
export type Binaries = Record<"etcd" | (typeof kubernetesNames)[number], string>;

export async function versionOf(binary: string): Promise<string | undefined> {
  return /\d+\.\d+\.\d+/.exec((await execa(binary, ["--version"], { reject: false })).stdout ?? "")?.[0];
}

/** Each binary from PATH, unless it is not of the version asked for; otherwise from the cache, installed if need be. */
export async function findControlPlane(context: InstallContext, wantedVersion?: string): Promise<Binaries> {
  const version = wantedVersion ?? defaultKubernetesVersion;
  const etcd = { entry: "etcd", name: "etcd", fix: "Put etcd on PATH." };
  const binaries: Partial<Binaries> = {
    etcd:
      onPath("etcd") ??
      (await installFromFirst(etcd, [conda("etcd", context), etcdRelease(context)], context)),
  };
  const sources = [
    conda(`kubernetes-server=${version}`, context),
    kubernetesRelease(kubernetesNames, version, context),
  ];
  const fix = `Choose another --kubernetes-version, or put ${kubernetesNames.join(", ")} on PATH.`;
  for (const name of kubernetesNames) {
    const found = onPath(name);
    const fits = found && (!wantedVersion || `${await versionOf(found)}.`.startsWith(`${wantedVersion}.`));
    binaries[name] = fits
      ? found
      : await installFromFirst({ entry: `kubernetes-${version}`, name, fix }, sources, context);
  }
  return binaries as Binaries;
}
