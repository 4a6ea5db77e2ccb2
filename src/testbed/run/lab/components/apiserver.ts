import { compareVersions } from "../../../../base/versions.js";
import { versionOf } from "../../install/control-plane.js";
import type { Binaries } from "../../install/control-plane.js";
import { leanApiserverArgs } from "../lean.js";
import type { Component } from "../site.js";

/**
 * Before 3.4.31 and 3.5.13 etcd cannot back streaming lists. The API server offers them all the same, and
 * clients that ask for one (kwok, the controller manager) then never get a working watch.
 */
async function streamingListArgs(binaries: Binaries): Promise<string[]> {
  const [etcd = "", kubernetes = ""] = await Promise.all(
    [binaries.etcd, binaries["kube-apiserver"]].map(versionOf),
  );
  const isOld = compareVersions(etcd, etcd.startsWith("3.5.") ? "3.5.13" : "3.4.31") < 0;
  return isOld && compareVersions(kubernetes, "1.27") >= 0 ? ["--feature-gates=WatchList=false"] : [];
}

export const apiserver: Component = async ({ processes, programs, client, secrets, ...site }, extraArgs) => {
  processes.start("apiserver", {
    file: programs.binaries["kube-apiserver"],
    args: [
      `--etcd-servers=${site.etcdUrl}`,
      `--etcd-cafile=${secrets.ca}`,
      `--etcd-certfile=${secrets.cert}`,
      `--etcd-keyfile=${secrets.key}`,
      "--bind-address=127.0.0.1",
      // Loopback is accepted as the advertised address only if it is not published as an endpoint.
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${site.apiServerPort}`,
      `--tls-cert-file=${secrets.cert}`,
      `--tls-private-key-file=${secrets.key}`,
      `--proxy-client-cert-file=${secrets.cert}`,
      `--proxy-client-key-file=${secrets.key}`,
      `--token-auth-file=${secrets.tokens}`,
      "--anonymous-auth=false",
      "--authorization-mode=RBAC",
      "--service-account-issuer=https://kubernetes.default.svc",
      `--service-account-key-file=${secrets.signer}`,
      `--service-account-signing-key-file=${secrets.signer}`,
      "--service-cluster-ip-range=10.96.0.0/16",
      "--allow-privileged=true",
      // Without kwok nothing renews leases, so what would mark nodes unready is turned off.
      `--disable-admission-plugins=ServiceAccount${programs.kwok ? "" : ",TaintNodesByCondition"}`,
      ...(await streamingListArgs(programs.binaries)),
      ...(site.isForRun ? await leanApiserverArgs(programs.binaries["kube-apiserver"]) : []),
      ...extraArgs,
    ],
  });
  await processes.waitFor("apiserver", () => client.text("GET", "/readyz", { timeoutMs: 2000 }));
};
