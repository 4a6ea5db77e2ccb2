import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, inject, vi } from "vitest";
import { parse } from "yaml";
import { createKubeClient } from "../../src/kube/direct-client.js";
import { yamlOf } from "./builders.js";
import { scratch } from "./cli.js";
import { needProgram } from "./programs.js";

const real = parse(readFileSync(inject("kubeconfig" as never), "utf8"));
export const [{ cluster }, { token }] = [real.clusters[0], real.users[0].user];
export const ca = Buffer.from(cluster["certificate-authority-data"], "base64");
export const nowhere = { server: "https://127.0.0.1:1" };

export const config = (name, user, own: object = cluster, extra = {}) =>
  yamlOf({
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: own }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: `in-${name}` } }],
    "current-context": name,
    ...extra,
  });

export const reviews = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
export const review = { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview" };

/** Who the real API server takes us for, having checked that kubectl is taken for the same with these files. */
export async function identity(context, paths) {
  needProgram(context, "kubectl");
  vi.stubEnv("KUBECONFIG", paths.join(":"));
  const kubectl = async (args, input = "") =>
    JSON.parse((await execa("kubectl", ["--cache-dir", scratch()(), ...args], { input })).stdout);
  const theirs = await kubectl(["create", "--raw", reviews, "-f", "-"], JSON.stringify(review));
  const view = await kubectl(["config", "view", "--minify", "-o", "json"]);
  const client = createKubeClient({});
  const ours = await client.json<any>("POST", reviews, { body: review }).finally(() => client.close());
  expect([ours.status, client.context, client.namespace]).toEqual([
    theirs.status,
    view["current-context"],
    view.contexts[0].context.namespace,
  ]);
  return { ...ours.status.userInfo, context: client.context };
}
