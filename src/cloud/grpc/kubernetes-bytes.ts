import { parseQuantity } from "../../base/quantity.js";
import type { KubeNode, StringMap } from "../../kube/node.js";
import type { Container, PodResources, Resources } from "../../kube/pod-requests.js";
import { FleetError } from "../fleet/fleet-error.js";
import type { Container__Output } from "./generated/kubernetes/Container.js";
import type { Pod__Output } from "./generated/kubernetes/Pod.js";
import type { Resources__Output } from "./generated/kubernetes/Resources.js";
import { kubernetes } from "./schema.js";

type Quantities = Record<string, { text: string }>;

function wrap(resources: StringMap = {}): Quantities {
  return Object.fromEntries(Object.entries(resources).map(([name, text]) => [name, { text }]));
}

export function encodeNode({ metadata, spec, status = {} }: KubeNode): Buffer {
  const resources = { capacity: wrap(status.capacity), allocatable: wrap(status.allocatable) };
  return kubernetes.Node.serialize({ metadata, spec, status: { ...status, ...resources } });
}

function unwrap(quantities: Quantities = {}): StringMap {
  const entries = Object.entries(quantities).map(([name, quantity]): [string, string] => {
    const text = (quantity as Quantities[string] | null)?.text ?? "";
    if ((parseQuantity(text) ?? -1) >= 0) return [name, text];
    throw new FleetError("bad-request", `the pod's "${name.slice(0, 100)}" is not a quantity of 0 or more`);
  });
  return Object.fromEntries(entries);
}

function resourcesOf(resources: Resources__Output | null | undefined): Resources {
  return { requests: unwrap(resources?.requests), limits: unwrap(resources?.limits) };
}

export function decodePod(bytes: Buffer): PodResources {
  let spec: Pod__Output["spec"];
  try {
    ({ spec } = kubernetes.Pod.deserialize(bytes));
  } catch (cause) {
    throw new FleetError("bad-request", "the pod is not Kubernetes protobuf", { cause });
  }
  const container = (from: Container__Output): Container => ({
    ...from,
    resources: resourcesOf(from.resources),
  });
  return {
    containers: spec?.containers.map(container),
    initContainers: spec?.initContainers.map(container),
    overhead: unwrap(spec?.overhead),
    resources: resourcesOf(spec?.resources),
  };
}
