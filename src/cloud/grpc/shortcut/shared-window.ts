import { Breach, size } from "./frames.js";

// Clients give window back by the time that half of it is used, so this share lasts until they do.
const ourShare = 0.75;

/**
 * What the client lets us send on the connection, split between grpc-js and the shortcut. grpc-js learns only of
 * its own part, so neither can overdraw, and no frame has to wait.
 */
export class SharedWindow {
  ours = 0;
  theirs = size.window;

  widen(increment: number): void {
    this.ours += increment;
    if (this.ours + this.theirs > size.largestWindow) throw new Breach("flowControl");
  }

  /** Moves what we can spare to grpc-js, and everything once it has run out. Returns how much that is. */
  handOver(): number {
    const kept = Math.ceil(ourShare * Math.max(size.window, this.ours + this.theirs));
    const spare = Math.max(0, this.ours - (this.theirs > 0 ? kept : 0));
    this.ours -= spare;
    this.theirs += spare;
    return spare;
  }
}
