import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "yaml";
import { createKubeClient } from "../kube/direct-client.js";
import type { DirectClient } from "../kube/direct-client.js";
import { versionOf } from "./binaries.js";
import type { Binaries } from "./binaries.js";
import { createAuthority } from "./certificates.js";
import { freePort } from "./ports.js";
import type { Command, Processes } from "./processes.js";

export const components = [
  "etcd",
  "apiserver",
  "scheduler",
  "controller-manager",
  "kwok",
  "provider",
  "autoscaler",
] as const;
export type ExtraArgs = Partial<Record<(typeof components)[number], string[]>>;

export interface ControlPlaneOptions {
  name: string;
  directory: string;
  binaries: Binaries;
  processes: Processes;
  /** Without kwok nothing renews leases, so what would mark nodes unready is turned off. */
  hasKwok: boolean;
  args: ExtraArgs;
}

export interface ControlPlane {
  kubeconfig: string;
  client: DirectClient;
  /** For starting the API server again on the same port. */
  apiServer: Command;
}

/** Kept when a lab is stopped, so that service-account tokens stay valid. */
async function writeSecrets(pki: string): Promise<void> {
  if (existsSync(join(pki, "tokens.csv"))) return;
  await mkdir(pki, { recursive: true, mode: 0o700 });
  const authority = await createAuthority("kwok-grpc-provider lab");
  const { cert, key } = await authority.issue("lab");
  const signer = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
    type: "sec1",
    format: "pem",
  });
  const tokens = `${randomBytes(24).toString("hex")},admin,admin,system:masters\n`;
  const files = {
    "ca.crt": authority.cert,
    "lab.crt": cert,
    "lab.key": key,
    "signer.key": signer,
    "tokens.csv": tokens,
  };
  for (const [name, content] of Object.entries(files))
    await writeFile(join(pki, name), content, { mode: 0o600 });
}

export function kubeconfigText(name: string, server: string, ca: string, token: string): string {
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    clusters: [
      { name, cluster: { server, "certificate-authority-data": Buffer.from(ca).toString("base64") } },
    ],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  });
}

/**
 * Before 3.4.31 and 3.5.13 etcd cannot back streaming lists. The API server offers them all the same, and
 * clients that ask for one (kwok, the controller manager) then never get a working watch.
 */
async function streamingListArgs(binaries: Binaries): Promise<string[]> {
  const isBefore = (version: string | undefined, other: string): boolean =>
    (version ?? "").localeCompare(other, "en", { numeric: true }) < 0;
  const etcd = await versionOf(binaries.etcd);
  const isOld = isBefore(etcd, etcd?.startsWith("3.5.") ? "3.5.13" : "3.4.31");
  return isOld && !isBefore(await versionOf(binaries["kube-apiserver"]), "1.27")
    ? ["--feature-gates=WatchList=false"]
    : [];
}

export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { directory, binaries, processes, hasKwok, args } = options;
  const pki = (file: string): string => join(directory, "pki", file);
  await writeSecrets(pki(""));
  const [ca, cert, key, signer] = [pki("ca.crt"), pki("lab.crt"), pki("lab.key"), pki("signer.key")];
  const [etcdUrl, peerUrl, port] = [
    `https://127.0.0.1:${await freePort()}`,
    `https://127.0.0.1:${await freePort()}`,
    await freePort(),
  ];

  processes.start("etcd", {
    file: binaries.etcd,
    args: [
      `--data-dir=${join(directory, "etcd")}`,
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      ...["", "peer-"].flatMap((side) => [
        `--${side}cert-file=${cert}`,
        `--${side}key-file=${key}`,
        `--${side}trusted-ca-file=${ca}`,
        `--${side}client-cert-auth`,
      ]),
      // A lab's data need not survive a power cut, and syncing would bound the write rate.
      "--unsafe-no-fsync",
      `--quota-backend-bytes=${8 * 2 ** 30}`,
      ...(args.etcd ?? []),
    ],
  });

  const apiServer: Command = {
    file: binaries["kube-apiserver"],
    args: [
      `--etcd-servers=${etcdUrl}`,
      `--etcd-cafile=${ca}`,
      `--etcd-certfile=${cert}`,
      `--etcd-keyfile=${key}`,
      "--bind-address=127.0.0.1",
      // Loopback is accepted as the advertised address only if it is not published as an endpoint.
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${port}`,
      `--tls-cert-file=${cert}`,
      `--tls-private-key-file=${key}`,
      `--token-auth-file=${pki("tokens.csv")}`,
      "--anonymous-auth=false",
      "--authorization-mode=RBAC",
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${signer}`,
      `--service-account-signing-key-file=${signer}`,
      "--service-cluster-ip-range=10.96.0.0/16",
      "--allow-privileged=true",
      `--disable-admission-plugins=ServiceAccount${hasKwok ? "" : ",TaintNodesByCondition"}`,
      ...(await streamingListArgs(binaries)),
      ...(args.apiserver ?? []),
    ],
  };
  processes.start("apiserver", apiServer);

  const kubeconfig = join(directory, "kubeconfig");
  const [token = ""] = (await readFile(pki("tokens.csv"), "utf8")).split(",");
  await writeFile(
    kubeconfig,
    kubeconfigText(options.name, `https://127.0.0.1:${port}`, await readFile(ca, "utf8"), token),
    { mode: 0o600 },
  );
  const client = createKubeClient({ kubeconfig });
  await processes.waitFor("apiserver", () => client.text("GET", "/readyz", { timeoutMs: 2000 }));

  const shared = [
    `--kubeconfig=${kubeconfig}`,
    "--secure-port=0",
    "--leader-elect=false",
    "--kube-api-qps=2000",
    "--kube-api-burst=4000",
  ];
  processes.start("scheduler", {
    file: binaries["kube-scheduler"],
    args: [...shared, ...(args.scheduler ?? [])],
  });
  processes.start("controller-manager", {
    file: binaries["kube-controller-manager"],
    args: [
      ...shared,
      // The ttl controller would rewrite every node each time the cluster passes a size boundary.
      `--controllers=*,-ttl${hasKwok ? "" : ",-nodelifecycle"}`,
      // Longer than kwok's leases, which are slow so that 5,000 of them cost little.
      "--node-monitor-grace-period=15m",
      `--service-account-private-key-file=${signer}`,
      `--root-ca-file=${ca}`,
      `--flex-volume-plugin-dir=${join(directory, "volume-plugins")}`,
      ...(args["controller-manager"] ?? []),
    ],
  });
  await processes.waitFor("controller-manager", () =>
    client.text("GET", "/api/v1/namespaces/default/serviceaccounts/default"),
  );
  return { kubeconfig, client, apiServer };
}
