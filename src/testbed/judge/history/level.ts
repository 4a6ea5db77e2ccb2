/** The index of the first item for which `isPast` holds, in a list where it holds from some point on. */
export function firstWhere<Item>(items: Item[], isPast: (item: Item) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export interface Span {
  from: number;
  to: number;
}

/** A quantity that changes in steps, such as the number of nodes. It is 0 before its first change. */
export class Level {
  value = 0;
  private readonly times: number[] = [];
  private readonly values: number[] = [];
  /** The area under the curve up to each change. */
  private readonly areas: number[] = [];

  /** A change that is reported out of order counts from the latest one. */
  add(at: number, amount: number): void {
    if (amount === 0) return;
    const last = this.times.at(-1) ?? -Infinity;
    const sum = this.value + amount;
    if (at > last) {
      this.areas.push(this.areaTo(at));
      this.times.push(at);
      this.values.push(0);
    }
    // Adding and taking away fractions leaves dust.
    this.values[this.values.length - 1] = this.value = Math.abs(sum) < 1e-9 ? 0 : sum;
  }

  at(time: number): number {
    return this.values[this.indexAt(time)] ?? 0;
  }

  /** The value just before that time, without any change at the time itself. */
  before(time: number): number {
    return this.values[firstWhere(this.times, (each) => each >= time) - 1] ?? 0;
  }

  /** How much a counter grew. What happens at the very start of a span belongs to the span before. */
  growth({ from, to }: Span): number {
    return this.at(to) - this.at(from);
  }

  area({ from, to }: Span): number {
    return this.areaTo(to) - this.areaTo(from);
  }

  /** Both ends of the span count. */
  peak(span: Span): number {
    return this.points(span).reduce((most, { value }) => Math.max(most, value), -Infinity);
  }

  /** The value at the span's start, and after each change within the span. */
  points({ from, to }: Span): { at: number; value: number }[] {
    const points = [{ at: from, value: this.at(from) }];
    const last = this.indexAt(to);
    for (let index = this.indexAt(from) + 1; index <= last; index++)
      points.push({ at: this.times[index] ?? 0, value: this.values[index] ?? 0 });
    return points;
  }

  /** The sum of `part` over each stretch of the span in which the value stays the same. */
  sumOver(span: Span, part: (value: number, stretch: Span) => number): number {
    return this.points(span).reduce(
      (sum, { at, value }, index, all) => sum + part(value, { from: at, to: all[index + 1]?.at ?? span.to }),
      0,
    );
  }

  private indexAt(time: number): number {
    return time >= (this.times.at(-1) ?? Infinity)
      ? this.times.length - 1
      : firstWhere(this.times, (each) => each > time) - 1;
  }

  private areaTo(time: number): number {
    const index = this.indexAt(time);
    return index < 0
      ? 0
      : (this.areas[index] ?? 0) + (this.values[index] ?? 0) * (time - (this.times[index] ?? 0));
  }
}

/** Returns the items that fall in the span. The list must be in order of time. */
export const within = <Item extends { at: number }>(items: Item[], { from, to }: Span): Item[] =>
  items.slice(
    firstWhere(items, ({ at }) => at >= from),
    firstWhere(items, ({ at }) => at > to),
  );
