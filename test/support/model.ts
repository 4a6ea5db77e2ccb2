import { createCommitter } from "../../src/cloud/fleet/committer.js";
import { Fleet } from "../../src/cloud/fleet/fleet.js";
import { parseLedger, restore } from "../../src/cloud/fleet/ledger.js";
import { createObserver } from "../../src/cloud/fleet/observer.js";
import { createHandlers } from "../../src/cloud/grpc/handlers.js";
import { service } from "../../src/cloud/grpc/schema.js";

let tokens = 0;

/** The provider's core without sockets: a fleet, its committer and the handlers over them. */
export function createCore(
  config,
  {
    now = () => 0,
    wake = (_name) => {},
    save = async (_ledger) => {},
    maxNodes = 50_000,
    report = (_event) => {},
  } = {},
) {
  const token = () => `t${tokens++}x`;
  const fleet = new Fleet(config, {
    owner: "me",
    maxNodes,
    registerReady: false,
    now,
    wake,
    token,
    report,
  });
  const committer = createCommitter(fleet, save);
  const handlers = createHandlers({ fleet, committer, onCleanup: "delete", onRefresh() {} });
  const raw = async (method, request) =>
    handlers[method]({ request, cancelled: false, getDeadline: () => Infinity, once() {} });
  return {
    fleet,
    committer,
    observer: createObserver(fleet),
    raw,
    restore: (ledger?) => restore(fleet, ledger && parseLedger(ledger, "ledger")),
    call: async (method, request = {}): Promise<any> =>
      service[method].responseDeserialize(await raw(method, service[method].requestSerialize(request))),
  };
}
