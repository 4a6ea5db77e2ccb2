import { InputError, messageOf } from "../../base/errors.js";
import { readSource } from "../../base/read-source.js";
import { formatAddress, parseAddress } from "./address.js";
import { createProviderClient, explainCallError } from "./client.js";
import type { ProviderClient } from "./client.js";

export interface ClientFlags {
  address: string;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  tlsServerName?: string;
}

async function connect(flags: ClientFlags): Promise<ProviderClient> {
  const address = formatAddress(parseAddress(flags.address, "--address"));
  const files = [flags.tlsCa, flags.tlsCert, flags.tlsKey].filter((file) => file !== undefined);
  if (files.length % 3 !== 0)
    throw new InputError("--tls-ca, --tls-cert and --tls-key go together; pass all three or none.");
  const [ca, cert, key] = await Promise.all(
    files.map(async (file) => Buffer.from((await readSource(file)).text)),
  );
  try {
    return createProviderClient({ address, tls: ca && { ca, cert, key, serverName: flags.tlsServerName } });
  } catch (cause) {
    throw new InputError(
      `--tls-cert and --tls-key: pass a PEM certificate and its key (${messageOf(cause)}).`,
      { cause },
    );
  }
}

export async function withProvider<Result>(
  flags: ClientFlags,
  use: (client: ProviderClient) => Promise<Result>,
): Promise<Result> {
  const client = await connect(flags);
  try {
    return await use(client);
  } catch (error) {
    throw explainCallError(error, flags.address);
  } finally {
    client.close();
  }
}
