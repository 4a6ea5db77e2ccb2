/** Follows Prometheus counters over a run, across restarts of the process that serves them. */
export class Counters {
  private previous: Map<string, number> | undefined;
  private readonly increases = new Map<string, number>();
  private readonly prefix: string;

  /** Only series that start with `prefix` are followed. */
  constructor(prefix: string) {
    this.prefix = prefix;
  }

  /** The first scrape is the baseline. */
  update(exposition: string): void {
    const current = new Map<string, number>();
    for (const line of exposition.split("\n")) {
      const space = line.lastIndexOf(" ");
      if (line.startsWith(this.prefix) || line.startsWith(startTime))
        current.set(line.slice(0, space), Number(line.slice(space + 1)));
    }
    const hasRestarted = current.get(startTime) !== this.previous?.get(startTime);
    for (const [series, value] of this.previous ? current : []) {
      const before = hasRestarted ? 0 : (this.previous?.get(series) ?? 0);
      this.increases.set(
        series,
        (this.increases.get(series) ?? 0) + (value < before ? value : value - before),
      );
    }
    this.previous = current;
  }

  /** The growth of all series that start with the prefix and `rest`; null if nothing was ever scraped. */
  increase(rest: string): number | null {
    if (!this.previous) return null;
    return [...this.increases].reduce(
      (sum, [series, value]) => sum + (series.startsWith(this.prefix + rest) ? value : 0),
      0,
    );
  }
}

const startTime = "process_start_time_seconds";
