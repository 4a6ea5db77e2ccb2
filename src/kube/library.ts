import type * as Library from "@kubernetes/client-node";
import type { KubeClient, Verb } from "./client.js";

type ApiName = Extract<keyof typeof Library, `${string}Api`>;

/**
 * One of the typed APIs of @kubernetes/client-node. Its requests go through `client`, so they have the same
 * credentials and errors as ours. Loading it takes about a second, which `serve` and a run cannot spare.
 */
export async function loadApi<Name extends ApiName>(
  client: KubeClient,
  name: Name,
): Promise<InstanceType<(typeof Library)[Name]>> {
  const library = await import("@kubernetes/client-node");
  const httpApi = library.wrapHttpLibrary({
    async send(request) {
      const { pathname, search } = new URL(request.getUrl());
      const verb = request.getHttpMethod() as Verb;
      const body = request.getBody() as string | undefined;
      const contentType = request.getHeaders()["Content-Type"];
      const reply = Buffer.from(await client.text(verb, pathname + search, { body, contentType }));
      const content = new library.SelfDecodingBody(Promise.resolve(reply));
      return new library.ResponseContext(200, { "content-type": "application/json" }, content);
    },
  });
  // Only the path of this address is used.
  const baseServer = new library.ServerConfiguration("https://cluster.invalid", {});
  return new library[name](library.createConfiguration({ baseServer, httpApi })) as InstanceType<
    (typeof Library)[Name]
  >;
}
