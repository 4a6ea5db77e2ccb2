import { createHash } from "node:crypto";
import { z } from "zod";
import type { InstallContext } from "./cache.js";
import { download, fetchBytes, goArch, HttpError, officialUrl } from "./download.js";
import type { DownloadOptions } from "./download.js";
import { officialImage } from "./image-name.js";
import type { ImageName } from "./image-name.js";

// A digest becomes part of a path, so nothing else may pass for one.
const descriptor = z.object({ digest: z.string().regex(/^sha256:[0-9a-f]{64}$/) });
const platform = z.object({ os: z.string(), architecture: z.string() });
const indexSchema = z.object({ manifests: z.array(descriptor.extend({ platform: platform.optional() })) });
const imageSchema = z.object({ config: descriptor, layers: z.array(descriptor) });

const accept = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
].join(", ");

export interface Image {
  digest: string;
  /** Lowest first. */
  layers: string[];
}

/** Reads one repository through the OCI distribution API, anonymously. All content is checked against its digest. */
export interface RegistryClient {
  tags(): Promise<string[]>;
  /** The image for this machine. */
  image(reference: string): Promise<Image>;
  saveLayer(digest: string, file: string): Promise<void>;
}

function parse<Schema extends z.ZodType>(schema: Schema, bytes: Buffer, url: string): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(bytes.toString()));
  } catch (cause) {
    throw new Error(`${url}: the reply is not what an image registry sends`, { cause });
  }
}

export function createRegistryClient(
  { host, repository }: Omit<ImageName, "reference">,
  context: InstallContext,
): RegistryClient {
  const scheme = /^(localhost|127(\.\d+){3})(:|$)/.test(host) ? "http" : "https";
  const base =
    host === officialImage.host
      ? officialUrl(host, `v2/${repository}`)
      : `${scheme}://${host}/v2/${repository}`;
  const headers: Record<string, string> = { accept };

  async function authorised<Result>(request: (options: DownloadOptions) => Promise<Result>): Promise<Result> {
    try {
      return await request({ ...context, headers });
    } catch (error) {
      if (!(error instanceof HttpError) || error.status !== 401 || !/^bearer /i.test(error.challenge))
        throw error;
      const fields = [...error.challenge.matchAll(/(\w+)="([^"]*)"/g)].map(
        ([, key = "", value = ""]) => [key, value] as const,
      );
      const { realm = "", service, scope = `repository:${repository}:pull` } = Object.fromEntries(fields);
      const url = new URL(realm);
      if (service) url.searchParams.set("service", service);
      url.searchParams.set("scope", scope);
      const tokens = z.object({ token: z.string(), access_token: z.string() }).partial();
      const { token, access_token } = parse(tokens, (await fetchBytes(url.href, context)).bytes, realm);
      headers.authorization = `Bearer ${token ?? access_token}`;
      return request({ ...context, headers });
    }
  }

  async function read<Schema extends z.ZodType>(
    path: string,
    schema: Schema,
  ): Promise<{ digest: string; value: z.output<Schema> }> {
    const url = `${base}/${path}`;
    const reply = await authorised((options) => fetchBytes(url, options));
    const digest = `sha256:${createHash("sha256").update(reply.bytes).digest("hex")}`;
    const expected = /sha256:\w+$/.exec(path)?.[0] ?? reply.headers.get("docker-content-digest") ?? digest;
    if (digest !== expected)
      throw new Error(`${url}: its digest is ${digest}, but the registry lists ${expected.slice(0, 80)}`);
    return { digest, value: parse(schema, reply.bytes, url) };
  }

  const nameOf = (each: z.output<typeof platform> | undefined): string => `${each?.os}/${each?.architecture}`;
  const ours = `linux/${goArch()}`;
  const missingPlatform = (offered: string[]): Error =>
    new Error(`the image is not built for ${ours}, only for ${offered.join(", ") || "nothing"}`);

  return {
    tags: async () =>
      (await read("tags/list", z.object({ tags: z.array(z.string()).nullish() }))).value.tags ?? [],
    async image(reference) {
      const top = await read(`manifests/${reference}`, z.union([indexSchema, imageSchema]));
      if ("layers" in top.value) {
        const built = nameOf((await read(`blobs/${top.value.config.digest}`, platform)).value);
        if (built !== ours) throw missingPlatform([built]);
        return { digest: top.digest, layers: top.value.layers.map(({ digest }) => digest) };
      }
      const entry = top.value.manifests.find((each) => nameOf(each.platform) === ours);
      if (!entry) throw missingPlatform(top.value.manifests.map((each) => nameOf(each.platform)));
      const { value } = await read(`manifests/${entry.digest}`, imageSchema);
      return { digest: entry.digest, layers: value.layers.map(({ digest }) => digest) };
    },
    saveLayer: (digest, file) =>
      authorised((options) =>
        download(`${base}/blobs/${digest}`, file, { ...options, sha256: digest.slice("sha256:".length) }),
      ),
  };
}
