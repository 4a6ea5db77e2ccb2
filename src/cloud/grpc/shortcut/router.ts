import { pathOfCall } from "./call-headers.js";
import {
  Breach,
  flag,
  flagsOf,
  frameOf,
  goAway,
  lengthOf,
  numberIn,
  payloadOf,
  size,
  streamOf,
  type,
  typeOf,
  windowUpdate,
} from "./frames.js";
import { prefixBytes, replyFrames, requestIn } from "./messages.js";
import { SharedWindow } from "./shared-window.js";

/** Gives the encoded reply, of at most `mostBytes`, or nothing to leave the call to grpc-js. It must not change anything. */
export type Answer = (request: Buffer, mostBytes: number) => Buffer | undefined;

interface HeldCall {
  stream: number;
  answer: Answer;
  frames: Buffer[];
  request?: Buffer;
}

const setting = { headerTableSize: 1, initialWindowSize: 4 };
// Without a table, each of the client's header blocks stands alone, and grpc-js can do without it.
const noHeaderTable = Buffer.from([0, setting.headerTableSize, 0, 0, 0, 0]);

/** Our replies assume that the client has lowered neither its header table nor its streams' windows. */
function lowersDefaults(settings: Buffer): boolean {
  for (let at = 0; at + 6 <= settings.length; at += 6) {
    const [id, value] = [settings.readUInt16BE(at), settings.readUInt32BE(at + 2)];
    if (id === setting.headerTableSize && value < 4096) return true;
    if (id === setting.initialWindowSize && value < size.payload) return true;
  }
  return false;
}

/** Decides, for each frame of one connection, who gets it. It holds back at most one call and one ping. */
export class Router {
  /** Frames that are due. The owner empties both lists. */
  readonly toClient: Buffer[] = [];
  readonly toServer: Buffer[] = [];

  private readonly answers: ReadonlyMap<string, Answer>;
  private readonly window = new SharedWindow();
  /** Request bytes that grpc-js never saw, and so will not give back to the client's window. */
  private readUnseen = 0;
  private lastPassed = 0;
  private lastAnswered = 0;
  /** The client's SETTINGS frames. grpc-js vouches for them, and for the preface, by acknowledging them. */
  private readonly settings = { sent: 0, acknowledged: 0 };
  private hasGreeted = false;
  private isRetired = false;
  private call: HeldCall | undefined;
  private ping: Buffer | undefined;

  constructor(answers: ReadonlyMap<string, Answer>) {
    this.answers = answers;
  }

  get isHolding(): boolean {
    return this.call !== undefined || this.ping !== undefined;
  }

  fromClient(frame: Buffer): void {
    if (this.settings.sent > 0 && this.absorbs(frame)) return;
    // Streams must reach grpc-js in the order of their numbers, so only the latest call can be held.
    this.releaseCall();
    const [kind, stream] = [typeOf(frame), streamOf(frame)];
    if (stream % 2 === 1 && stream > this.lastPassed && stream <= this.lastAnswered) {
      // This stream is closed, but to grpc-js it has not begun.
      if (kind === type.headers) throw new Breach("protocol");
      if ((kind === type.reset || kind === type.windowUpdate) && lengthOf(frame) === 4) return;
    }
    if (kind === type.settings && !(flagsOf(frame) & flag.ack)) {
      this.settings.sent++;
      this.isRetired ||= lowersDefaults(payloadOf(frame));
    }
    this.isRetired ||= kind === type.goAway;
    const answer = this.opensCall(frame) && this.answers.get(pathOfCall(payloadOf(frame)) ?? "");
    if (answer) this.call = { stream, answer, frames: [frame] };
    else this.pass(frame);
  }

  fromServer(frame: Buffer): void {
    const kind = typeOf(frame);
    let sent = frame;
    if (kind === type.data) this.window.theirs -= lengthOf(frame);
    else if (kind === type.settings && flagsOf(frame) & flag.ack) this.settings.acknowledged++;
    else if (kind === type.settings && !this.hasGreeted) {
      this.hasGreeted = true;
      sent = frameOf(kind, 0, 0, Buffer.concat([payloadOf(frame), noHeaderTable]));
    } else if (kind === type.goAway) {
      // A client would repeat the calls above the stream that it names.
      this.isRetired = true;
      sent = Buffer.from(frame);
      sent.writeUInt32BE(Math.max(numberIn(frame), this.lastAnswered), size.head);
    }
    this.toClient.push(sent);
  }

  /** Gives grpc-js its part of the window. */
  settle(): void {
    const spare = this.window.handOver();
    if (spare > 0) this.toServer.push(windowUpdate(spare));
  }

  /** Hands on what is held back. */
  release(): void {
    this.releaseCall();
    if (this.ping) this.pass(this.ping);
    this.ping = undefined;
  }

  hangUp({ code }: Breach): void {
    this.toClient.push(goAway(Math.max(this.lastPassed, this.lastAnswered), code));
  }

  private get mayAnswer(): boolean {
    const { sent, acknowledged } = this.settings;
    return !this.isRetired && acknowledged > 0 && acknowledged === sent;
  }

  private opensCall(frame: Buffer): boolean {
    const stream = streamOf(frame);
    const isNew = stream % 2 === 1 && stream > this.lastPassed;
    return typeOf(frame) === type.headers && flagsOf(frame) === flag.endHeaders && isNew && this.mayAnswer;
  }

  /** Takes the frames that may come in the middle of a held call. */
  private absorbs(frame: Buffer): boolean {
    const [kind, stream] = [typeOf(frame), streamOf(frame)];
    if (kind === type.data) return stream === this.call?.stream && this.takeData(this.call, frame);
    if (stream !== 0 || flagsOf(frame) !== 0) return false;
    if (kind === type.windowUpdate && lengthOf(frame) === 4 && numberIn(frame) > 0) {
      this.window.widen(numberIn(frame));
      return true;
    }
    if (kind !== type.ping || lengthOf(frame) !== 8) return false;
    if (this.ping) {
      this.release();
      return false;
    }
    this.ping = frame;
    return true;
  }

  /** False if the call turns out to be one for grpc-js. */
  private takeData(call: HeldCall, frame: Buffer): boolean {
    const [flags, hasData] = [flagsOf(frame), lengthOf(frame) > 0];
    // One frame holds the message. It ends the stream, or an empty one after it does.
    if (flags > flag.endStream || (call.request && hasData)) return false;
    call.request ??= requestIn(payloadOf(frame));
    if (!call.request) return false;
    if (flags !== flag.endStream) return hasData && call.frames.push(frame) > 0;

    const room = Math.min(this.window.ours, size.payload) - prefixBytes;
    const reply = this.mayAnswer && room >= 0 && call.answer(call.request, room);
    if (!reply) return false;
    this.toClient.push(...replyFrames(call.stream, reply));
    this.window.ours -= prefixBytes + reply.length;
    this.readUnseen += prefixBytes + call.request.length;
    if (this.readUnseen >= size.payload) {
      this.toClient.push(windowUpdate(this.readUnseen));
      this.readUnseen = 0;
    }
    this.call = undefined;
    this.lastAnswered = call.stream;
    return true;
  }

  private releaseCall(): void {
    for (const frame of this.call?.frames ?? []) this.pass(frame);
    this.call = undefined;
  }

  private pass(frame: Buffer): void {
    if (typeOf(frame) === type.headers) this.lastPassed = Math.max(this.lastPassed, streamOf(frame));
    this.toServer.push(frame);
  }
}
