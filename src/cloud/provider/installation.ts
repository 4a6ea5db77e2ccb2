import type { V1Deployment } from "@kubernetes/client-node";
import { InputError } from "../../base/errors.js";
import type { KubeClient } from "../../kube/client.js";
import { listAll } from "../../kube/list.js";
import type { Named, With } from "../../kube/model.js";
import type { StringMap } from "../../kube/node.js";
import { defaultConfigMap } from "../config/keys.js";

type Deployment = With<Named<V1Deployment>, "spec">;

/** One container of a Deployment that is meant to run. */
export interface Program {
  name: string;
  namespace: string;
  serviceAccount: string;
  podLabels: StringMap;
  image: string;
  args: string[];
  isReady: boolean;
}

export interface Installation {
  providers: Program[];
  autoscalers: Program[];
  kwoks: Program[];
  operators: Program[];
}

/** The last value given as `--flag=value` or `--flag value`. */
export function flagOf({ args }: Pick<Program, "args">, flag: string): string | undefined {
  const index = args.findLastIndex((arg) => arg === flag || arg.startsWith(`${flag}=`));
  return args[index] === flag ? args[index + 1] : args[index]?.slice(flag.length + 1);
}

export function imageVersion({ image }: Program): string | undefined {
  return /:v?(1\.\d+\.\d+)[^/]*$/.exec(image)?.[1];
}

/** Finds the programs that make up a set-up, in every namespace. */
export async function findInstallation(client: KubeClient): Promise<Installation> {
  const deployments = await listAll<Deployment>(client, "/apis/apps/v1/deployments");
  const programs = deployments
    .filter(({ spec }) => spec.replicas !== 0)
    .flatMap(({ metadata: { name, namespace = "" }, spec, status }) =>
      (spec.template.spec?.containers ?? []).map(({ image = "", command = [], args = [] }) => ({
        name,
        namespace,
        serviceAccount: spec.template.spec?.serviceAccountName ?? "default",
        podLabels: spec.selector.matchLabels ?? {},
        image,
        args: [...command, ...args],
        isReady: Boolean(status?.readyReplicas),
      })),
    );
  const isOurs = ({ image, podLabels }: Program): boolean =>
    image.includes("kwok-grpc-provider") || podLabels["app.kubernetes.io/name"] === "kwok-grpc-provider";
  const runs = (name: string) => (program: Program) =>
    [program.image, program.args[0]].some((text) => new RegExp(`(^|/)${name}([:@]|$)`).test(text ?? ""));
  return {
    providers: programs.filter(
      (program) => isOurs(program) && program.args.includes("serve") && !program.args.includes("pools"),
    ),
    autoscalers: programs.filter(runs("cluster-autoscaler")),
    operators: programs.filter(
      (program) => runs("kwok-operator")(program) || program.name === "kwok-operator-controller-manager",
    ),
    kwoks: programs.filter(
      (program) => runs("kwok")(program) || (isOurs(program) && flagOf(program, "--cidr")),
    ),
  };
}

export interface ProviderLocation {
  owner: string;
  namespace: string;
  configMap: string;
  /** Absent for a provider that runs outside the cluster. */
  program?: Program;
}

/** Fills in what the user did not say from the provider's Deployment, if exactly one fits what they did. */
export function locateProvider(
  { providers }: Installation,
  given: { name?: string; namespace?: string; configMap?: string },
  defaultNamespace: string,
): ProviderLocation {
  const located = providers
    .map((program) => ({
      program,
      owner: flagOf(program, "--name") ?? "default",
      namespace: flagOf(program, "--namespace") ?? program.namespace,
      configMap: given.configMap ?? flagOf(program, "--config-map") ?? defaultConfigMap,
    }))
    .filter(
      ({ owner, namespace }) =>
        owner === (given.name ?? owner) && namespace === (given.namespace ?? namespace),
    );
  if (located.length > 1) {
    const choices = located.map(({ owner, namespace }) => `--namespace ${namespace} --name ${owner}`);
    throw new InputError(`The cluster has several providers; choose one with ${choices.join(", or ")}.`);
  }
  return (
    located[0] ?? {
      owner: given.name ?? "default",
      namespace: given.namespace ?? defaultNamespace,
      configMap: given.configMap ?? defaultConfigMap,
    }
  );
}
