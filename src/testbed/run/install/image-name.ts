import { InputError } from "../../../base/errors.js";

export interface ImageName {
  host: string;
  repository: string;
  /** A tag, or `sha256:...`. */
  reference: string;
}

export const officialImage = { host: "registry.k8s.io", repository: "autoscaling/cluster-autoscaler" };

const pattern =
  /^(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+|localhost)\/)?([a-z0-9]+(?:[._/-]+[a-z0-9]+)*)(?::(\w[\w.-]*))?(?:@(sha256:[0-9a-f]{64}))?$/;

/** As Docker reads a name. */
export function parseImageName(text: string): ImageName {
  const [, host = "docker.io", path, tag = "latest", digest] =
    (text.length < 500 && pattern.exec(text)) || [];
  if (!path || path.includes(".."))
    throw new InputError(`--autoscaler-image: "${text}" is not an image name; write HOST/REPOSITORY:TAG.`);
  const reference = digest ?? tag;
  if (host !== "docker.io") return { host, repository: path, reference };
  return {
    host: "registry-1.docker.io",
    repository: path.includes("/") ? path : `library/${path}`,
    reference,
  };
}
