// Random scripts of HTTP/2 frames: mostly good calls, so that the shortcut is at work when a bad frame comes.
import fc from "fast-check";
import * as h2 from "../../bench/raw-http2.js";
import { echoRequest } from "./echo-server.js";

const mostly = (usual, other, weight = 12) =>
  fc.oneof({ weight, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: other });
const oneOf = (...values): fc.Arbitrary<any> => fc.constantFrom(...values);
const bytes = (maxLength) => fc.uint8Array({ maxLength }).map((array) => Buffer.from(array));

const oddValues = {
  ":method": ["GET", "post", "CONNECT", "HEAD", ""],
  ":scheme": ["https", "ftp", "1", ""],
  ":path": ["", "*", "/", "x", "/grpc.health.v1.Health/Check"],
  ":authority": ["[::1]:1", "%2Ftmp", "a b", "a@b", "a/b", ""],
  ":status": ["200"],
  ":protocol": ["websocket"],
  "content-type": ["application/grpc+proto", "application/grpc+json", "text/html", "Application/grpc", ""],
  "user-agent": ["a (b; c)", " a", "a ", "a\nb", "a\0", "\xe9", "{}", "x".repeat(127), ""],
  te: ["gzip", "Trailers", ""],
  "grpc-timeout": ["50S", "50000m", "999999S", "1H", "5", "S", "-5S", "50 S", "123456789S", ""],
  "grpc-encoding": ["gzip", "identity", "snappy"],
  "grpc-accept-encoding": ["identity,deflate,gzip", "\x7f"],
  "accept-encoding": ["identity"],
  "content-length": ["0", "8", "x"],
  connection: ["close"],
  host: ["localhost"],
  "X-Upper": ["a"],
  "x-bin": ["?"],
  "": ["a"],
};
const oddField = oneOf(
  ...Object.entries(oddValues).flatMap(([name, values]) => values.map((value) => [name, value])),
);
const encoding = fc.record({
  kind: mostly("0000", oneOf("0001", "0001", "01"), 20),
  byIndex: fc.boolean(),
  huffman: fc.boolean(),
});
const place = fc.nat(200);

/** Each changes a call that is still in parts. */
const fieldFault = fc.oneof(
  { weight: 4, arbitrary: fc.record({ replace: oddField }) },
  fc.record({ insert: oddField, at: place }),
  fc.record({ drop: place }),
  fc.record({ repeat: place }),
  fc.record({ move: place, at: place }),
);
const blockFault = fc.oneof(
  { weight: 3, arbitrary: fc.record({ flip: fc.nat(7), at: place }) },
  fc.record({ cut: place }),
  fc.record({
    insert: fc.oneof(bytes(3), oneOf([0x20], [0x80], [0xbe], [0x3f, 0xe1, 0x7f])),
    at: oneOf(0, 999),
  }),
);

function fieldsWith(fields, fault) {
  const at = (n) => n % fields.length;
  if (fault.replace) {
    const others = fields.map((field) => (field[0] === fault.replace[0] ? fault.replace : field));
    return others.includes(fault.replace) ? others : [...fields, fault.replace];
  }
  if (fault.insert) return fields.toSpliced(at(fault.at), 0, fault.insert);
  if ("drop" in fault) return fields.toSpliced(at(fault.drop), 1);
  if ("repeat" in fault) return fields.toSpliced(at(fault.repeat), 0, fields[at(fault.repeat)]);
  return fields.toSpliced(at(fault.move), 1).toSpliced(at(fault.at), 0, fields[at(fault.move)]);
}

function blockWith(block, fault) {
  if ("cut" in fault) return block.subarray(0, fault.cut % block.length);
  if (fault.insert)
    return Buffer.concat([block.subarray(0, fault.at), Buffer.from(fault.insert), block.subarray(fault.at)]);
  return block.map((byte, at) => (at === fault.at % block.length ? byte ^ (1 << fault.flip) : byte));
}

const padded = (payload) => Buffer.concat([Buffer.from([2]), payload, Buffer.alloc(2)]);
const headerFrames = {
  plain: (id, block) => [h2.frame(h2.HEADERS, h2.END_HEADERS, id, block)],
  padded: (id, block) => [h2.frame(h2.HEADERS, h2.END_HEADERS | h2.PADDED, id, padded(block))],
  ...Object.fromEntries(
    [
      0,
      h2.END_HEADERS | h2.END_STREAM,
      h2.END_HEADERS | h2.PADDED,
      h2.END_HEADERS | h2.HAS_PRIORITY,
      0x84,
    ].map((flags) => [`flags ${flags}`, (id, block) => [h2.frame(h2.HEADERS, flags, id, block)]]),
  ),
  ...Object.fromEntries(
    // Just below the limit, node:http2 miscounts frames that it reads in pieces.
    [0, 1, 8, 40].map((empty) => [
      `${empty} empty continuations`,
      (id, block) => [
        h2.frame(h2.HEADERS, 0, id, block.subarray(0, 20)),
        ...Array(empty).fill(h2.frame(h2.CONTINUATION, 0, id)),
        h2.frame(h2.CONTINUATION, h2.END_HEADERS, id, block.subarray(20)),
      ],
    ]),
  ),
};

/** Each gives the flags and payload of a call's DATA frames. */
const last = (payload) => [h2.END_STREAM, payload];
const none = Buffer.alloc(0);
const bodies = {
  plain: (message) => [last(message)],
  endedApart: (message) => [[0, message], last(none)],
  halved: (message) => [[0, message.subarray(0, 4)], last(message.subarray(4))],
  emptyFirst: (message) => [[0, none], last(message)],
  emptyBetween: (message) => [[0, message], [0, none], last(none)],
  twoFrames: (message) => [[0, message], last(message)],
  twoMessages: (message) => [last(Buffer.concat([message, message]))],
  short: (message) => [last(message.subarray(0, -1))],
  empty: () => [last(none)],
  failing: () => [last(h2.message(none))],
  compressed: (message) => [last(Buffer.concat([Buffer.from([1]), message.subarray(1)]))],
  padded: (message) => [[h2.END_STREAM | h2.PADDED, padded(message)]],
  falselyPadded: (message) => [[h2.END_STREAM | h2.PADDED, message]],
  unended: (message) => [[0, message]],
  absent: () => [],
};

const edge = oneOf(
  0,
  1,
  3,
  100,
  4095,
  4096,
  16_383,
  16_384,
  65_535,
  2 ** 20,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 31 + 9,
);
/** `stream` counts back from the latest call's; without it, the frame is the connection's. */
const control = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      type: fc.constant(h2.WINDOW_UPDATE),
      words: fc.tuple(fc.integer({ min: 1, max: 70_000 })),
    }),
  },
  { weight: 3, arbitrary: fc.record({ type: fc.constant(h2.PING), words: fc.tuple(fc.nat(), fc.nat()) }) },
  {
    weight: 3,
    arbitrary: fc.record({
      type: oneOf(h2.RST_STREAM, h2.WINDOW_UPDATE),
      stream: oneOf(0, 0, 2, 4),
      words: fc.tuple(oneOf(8, 8, 0)),
    }),
  },
  fc.record({ type: fc.constant(h2.WINDOW_UPDATE), words: fc.tuple(edge) }),
  fc.record({ type: fc.constant(h2.SETTINGS), id: fc.nat(9), words: fc.tuple(edge) }),
  fc.record(
    {
      type: fc.nat(11),
      flags: oneOf(0, 0, 1, 4, 5, 8, 255),
      stream: oneOf(0, 0, 1, 2, 4, -2),
      words: fc.array(edge, { maxLength: 2 }),
      more: mostly(
        none,
        fc.oneof(
          bytes(6),
          oneOf(16_385, 500_000).map((length) => Buffer.alloc(length)),
        ),
        4,
      ),
    },
    { requiredKeys: ["type", "words", "more"] },
  ),
);

function controlFrame({ type, flags = 0, stream, id, words, more = none }: any, latest) {
  const payload = h2.pack(...(id === undefined ? [] : [[2, id]]), ...words.map((word) => [4, word]));
  return h2.frame(
    type,
    flags,
    stream === undefined ? 0 : Math.max(0, latest - stream),
    Buffer.concat([payload, more]),
  );
}

const call = fc.record({
  method: oneOf(
    "NodeGroupForNode",
    "NodeGroupGetOptions",
    "NodeGroupTargetSize",
    "NodeGroupTemplateNodeInfo",
    "NodeGroupNodes",
  ),
  encodings: fc.array(encoding, { minLength: 9, maxLength: 9 }),
  replyBytes: fc.oneof({ weight: 8, arbitrary: fc.nat(400) }, oneOf(16_376, 16_380, 40_000, 90_000)),
  padding: mostly(0, oneOf(9000, 16_376, 16_377), 20),
  streamStep: mostly(2, oneOf(4, 1, 3, 0, -2, 2 ** 31 + 2), 20),
  fieldFault: mostly(undefined, fieldFault, 4),
  blockFault: mostly(undefined, blockFault, 20),
  headers: mostly("plain", oneOf(...Object.keys(headerFrames)), 20),
  between: mostly(undefined, control),
  body: fc.oneof({ weight: 8, arbitrary: oneOf("plain", "endedApart") }, oneOf(...Object.keys(bodies))),
});

function callFrames(each, id) {
  const usual = h2.callFields(each.method);
  const fields = each.fieldFault ? fieldsWith(usual, each.fieldFault) : usual;
  const block = Buffer.concat(fields.map((field, at) => h2.encodeField(field, each.encodings[at])));
  const message = h2.message(echoRequest(each.replyBytes, each.padding));
  return [
    ...headerFrames[each.headers](id, each.blockFault ? blockWith(block, each.blockFault) : block),
    ...(each.between ? [controlFrame(each.between, id % 2 ** 31)] : []),
    ...bodies[each.body](message).map(([flags, payload]) => h2.frame(h2.DATA, flags, id, payload)),
  ];
}

export const scripts = fc.record({
  opening: mostly("good", oneOf("wrong preface", "no settings"), 30),
  window: oneOf(0, 300, 60_000, 60_000, 2 ** 24),
  pieceBytes: oneOf(Infinity, Infinity, 7, 50),
  actions: fc.array(
    fc.record({ isJoined: fc.boolean(), action: fc.oneof({ weight: 2, arbitrary: call }, control) }),
    { minLength: 1, maxLength: 30, size: "max" },
  ),
});

/** The frames of a script, in batches that are each sent in one go, with the streams of their faultless calls. */
export function batchesOf({ opening, window, actions }) {
  const first = [
    ...(opening === "no settings" ? [] : [h2.frame(h2.SETTINGS, 0, 0)]),
    ...(window ? [h2.widen(window)] : []),
  ];
  const batches: any[] = [{ frames: first, goodCalls: [] }];
  const finished = new Set();
  let latest = -1;
  function begin() {
    if (batches.at(-1)!.frames.length > 0 || batches.length === 1)
      batches.push({ frames: [], goodCalls: [] });
    finished.clear();
  }
  function add(frame) {
    const { type, flags, stream, payload } = h2.partsOf(frame);
    // What such a frame does depends on whether the reply is out yet, with either server.
    const isRace = finished.has(stream)
      ? type !== h2.RST_STREAM || payload.length !== 4
      : finished.size > 0 && (type === h2.SETTINGS || type === h2.GOAWAY);
    if (isRace) begin();
    batches.at(-1)!.frames.push(frame);
    if (type <= h2.HEADERS && flags & h2.END_STREAM) finished.add(stream);
  }
  for (const { isJoined, action } of actions) {
    if (!isJoined) begin();
    if (!action.method) {
      add(controlFrame(action, latest));
      continue;
    }
    const id = Math.max(0, latest + action.streamStep);
    const isGood = !action.fieldFault && !action.blockFault && id % 2 === 1 && action.streamStep > 0;
    // Alone in its batch, a faulty call is to blame for what follows.
    if (!isGood) begin();
    callFrames(action, id).forEach(add);
    // What node:http2 makes of bad headers depends on where its reads end.
    if (!isGood || action.headers.startsWith("flags")) batches.at(-1)!.isWhole = true;
    if (!isGood) begin();
    else if (opening === "good") batches.at(-1)!.goodCalls.push(id % 2 ** 31);
    if (id % 2 === 1) latest = Math.max(latest, id % 2 ** 31);
  }
  return [...batches, { frames: [h2.setting(4, 2 ** 20), h2.widen(2 ** 24)], goodCalls: [] }];
}
