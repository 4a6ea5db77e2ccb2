import type { KubeNode } from "../../kube/node.js";
import { keys } from "../config/keys.js";
import { providerIdOf } from "./instance.js";

function hasOwnProviderId(node: KubeNode): boolean {
  return node.spec?.providerID === providerIdOf(node.metadata.name);
}

export function isOwnedBy(node: KubeNode, owner: string): boolean {
  return node.metadata.labels?.[keys.owner] === owner && hasOwnProviderId(node);
}

export function groupNamedBy(node: KubeNode): string | undefined {
  return node.metadata.annotations?.[keys.group] || undefined;
}

/** Made by the built-in provider or by any instance of this one, so never a template. */
export function isProviderMade(node: KubeNode): boolean {
  return hasOwnProviderId(node) && groupNamedBy(node) !== undefined;
}

export function isLeftByBuiltIn(node: KubeNode): boolean {
  return isProviderMade(node) && node.metadata.labels?.[keys.owner] === undefined;
}
