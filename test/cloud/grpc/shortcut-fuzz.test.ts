import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as h2 from "../../../bench/raw-http2.js";
import { startEchoServer } from "../../support/echo-server.js";
import { batchesOf, scripts } from "../../support/frame-scripts.js";
import { connectPeer } from "../../support/raw-peer.js";

const minutes = Number(process.env.FUZZ_MINUTES ?? 0);
const seed = Number(process.env.FUZZ_SEED ?? 1);

const answered = ({ streams }) =>
  [...streams].filter(([, each]) => each["grpc-status"] === "0").map(([id]) => id);

/** Picks out the frames that come for a stream that the client has ended, or has skipped. */
function lateFrames() {
  const [opened, ended] = [new Set(), new Set()];
  let highest = 0;
  return (frames) =>
    frames.map(h2.partsOf).filter(({ type, flags, stream }) => {
      const isLate = ended.has(stream) || (stream % 2 === 1 && stream < highest && !opened.has(stream));
      if (type === h2.HEADERS && !isLate) highest = Math.max(highest, stream);
      if (type === h2.HEADERS && !isLate) opened.add(stream);
      if (type === h2.RST_STREAM || (type <= h2.HEADERS && flags & h2.END_STREAM)) ended.add(stream);
      return isLate;
    });
}

/** HTTP/2 lets a server hang up on these, where node:http2 may let them go. */
const isForbiddenLate = ({ type, payload }) =>
  type <= h2.HEADERS || ([h2.RST_STREAM, h2.WINDOW_UPDATE].includes(type) && payload.length !== 4);

/** Sends a script to both servers, and fails at a difference that matters. True if they hung up. */
async function compare(script, [ours, plain]) {
  const peers = [ours, plain];
  const opening = script.opening === "wrong preface" ? Buffer.from(h2.preface).fill("x", 5, 6) : h2.preface;
  for (const { socket } of peers) socket.write(opening);
  const lateIn = lateFrames();
  // Streams that got a frame while one server's reply may have been out, and the other's not.
  const raced = new Set();
  const isExpired = (id) => peers.some(({ seen }) => seen.streams.get(id)?.["grpc-status"] === "4");
  const view = ({ seen: { streams, pings, settingsAcks } }) => ({
    pings,
    settingsAcks,
    streams: (isStarved() ? [] : [...streams])
      .filter(([id]) => !raced.has(id) && !isExpired(id))
      .sort(([a], [b]) => a - b)
      // Of two faults in one call, grpc-js may name either.
      .map(([id, each]) => ({
        ...each,
        id,
        "grpc-status": each["grpc-status"]?.replace(/^1[23]$/, "12 or 13"),
      })),
  });
  // Which reply gets the last of the window is open.
  const isStarved = () => peers.some(({ seen }) => seen.window === 0);

  for (const { frames, goodCalls, isWhole } of batchesOf(script)) {
    const [late, wasStarved, before] = [lateIn(frames), isStarved(), answered(ours.seen)];
    for (const { stream } of late) if (wasStarved || !before.includes(stream)) raced.add(stream);
    await Promise.all(peers.map((peer) => peer.send(frames, isWhole ? Infinity : script.pieceBytes)));

    if (peers.some(({ seen }) => seen.isEnded)) {
      const mayDiffer = late.length > 0 && (wasStarved || (ours.seen.isEnded && late.some(isForbiddenLate)));
      if (!mayDiffer)
        expect(ours.seen.isEnded, inspect([ours.seen, plain.seen], { depth: 3, maxStringLength: 20 })).toBe(
          plain.seen.isEnded,
        );
      expect(Math.max(0, ...answered(ours.seen))).toBeLessThanOrEqual(ours.seen.lastStream ?? Infinity);
      // grpc-js drops the good calls that come together with a breach.
      const excused = [...before, ...goodCalls, ...answered(plain.seen)];
      if (!wasStarved) expect(excused).toEqual(expect.arrayContaining(answered(ours.seen)));
      return true;
    }
    expect(view(ours)).toEqual(view(plain));
  }
  return false;
}

test(
  "any frames bring the same back with the shortcut as without",
  { timeout: (minutes + 3) * 60_000 },
  async () => {
    const servers = [await startEchoServer(), await startEchoServer({ shortcut: false })];
    const tally = { scripts: 0, hangUps: 0 };
    const property = fc.asyncProperty(scripts, async (script) => {
      const [ours, plain] = servers.map(({ socket }) => connectPeer(socket));
      const hungUp = await compare(script, [ours, plain]).finally(() =>
        [ours, plain].forEach(({ socket }) => socket.destroy()),
      );
      tally.scripts++;
      tally.hangUps += Number(hungUp);
    });
    const length =
      minutes > 0 ? { numRuns: 1e9, interruptAfterTimeLimit: minutes * 60_000 } : { numRuns: 300 };
    await fc.assert(property, { seed, ...length });

    const [ours, plain] = servers.map(({ counts }) => counts);
    if (minutes > 0) console.log({ seed, ...tally, ...ours });
    expect(plain.shortcut).toBe(0);
    expect(ours.shortcut).toBeGreaterThan(ours.calls / 5);
    expect(tally.hangUps / tally.scripts).toSatisfy((share) => share > 0.1 && share < 0.9);
  },
);
