import { firstWhere } from "./level.js";
import type { Span } from "./level.js";

interface Piece {
  at: number;
  value: number;
  perSecond: number;
}

/** Of a line from `start` to `end` over `seconds`, the area above zero. */
function positiveArea(start: number, end: number, seconds: number): number {
  const [low, high] = [Math.min(start, end), Math.max(start, end)];
  if (high <= 0) return 0;
  return low >= 0 ? ((low + high) / 2) * seconds : (high * high * seconds) / (high - low) / 2;
}

/** A quantity that moves along straight lines, such as traffic. It is 0 before its first one. */
export class Curve {
  private readonly pieces: Piece[] = [];

  get beganAt(): number {
    return this.pieces[0]?.at ?? Infinity;
  }

  /** When it last changed. Infinity while it is changing. */
  steadySince = -Infinity;

  /** A turn that is reported out of order counts from the latest one. */
  turn({ at, value, perSecond }: Piece): void {
    if (perSecond !== 0) this.steadySince = Infinity;
    else if (this.steadySince === Infinity || value !== this.at(at)) this.steadySince = at;
    this.pieces.push({ at: Math.max(at, this.pieces.at(-1)?.at ?? at), value, perSecond });
  }

  at(time: number): number {
    const piece = this.pieces[this.indexAt(time)];
    return piece ? Math.max(0, piece.value + piece.perSecond * (time - piece.at)) : 0;
  }

  /** The area between it and `floor`, where it is higher. */
  areaAbove(floor: number, { from, to }: Span): number {
    let area = 0;
    for (let index = Math.max(0, this.indexAt(from)); (this.pieces[index]?.at ?? to) < to; index++) {
      const { at, value, perSecond } = this.pieces[index] as Piece;
      const [start, end] = [Math.max(from, at), Math.min(to, this.pieces[index + 1]?.at ?? to)];
      const heightAt = (time: number): number => value + perSecond * (time - at) - floor;
      area += positiveArea(heightAt(start), heightAt(end), end - start);
    }
    return area;
  }

  private indexAt(time: number): number {
    return firstWhere(this.pieces, ({ at }) => at > time) - 1;
  }
}
