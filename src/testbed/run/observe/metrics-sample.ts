import { sumOf } from "../../../base/sum.js";

interface Series {
  metric: string;
  /** The text between the braces. */
  labels: string;
  value: number;
}

const labelIn = (labels: string, label: string): string =>
  `,${labels}`.split(`,${label}="`)[1]?.split('"')[0] ?? "";

/** One reading of a program's Prometheus metrics, without the series that are 0. */
export class Sample {
  private readonly series: Map<string, Series>;

  private constructor(series: Series[]) {
    this.series = new Map(
      series.filter(({ value }) => value !== 0).map((each) => [each.metric + each.labels, each]),
    );
  }

  /** Reads only these metrics, as most of the text is of no use to a run. */
  static parse(text: string, metrics: string[]): Sample {
    const lines = text.matchAll(new RegExp(`^(${metrics.join("|")})(?:\\{(.*)\\})? (\\S+)$`, "gm"));
    return new Sample(
      [...lines].map(([, metric = "", labels = "", value]) => ({ metric, labels, value: Number(value) })),
    );
  }

  /** Returns the growth of each counter. A counter that has fallen was reset, and has grown by all that it holds. */
  since(earlier: Sample | undefined): Sample {
    return new Sample(
      [...this.series].map(([key, each]) => {
        const before = earlier?.series.get(key)?.value ?? 0;
        return { ...each, value: each.value < before ? each.value : each.value - before };
      }),
    );
  }

  /** Returns the series that have this label with this value. */
  where(label: string, value: string): Sample {
    return new Sample([...this.series.values()].filter(({ labels }) => labelIn(labels, label) === value));
  }

  /** Returns the sums of a metric's series, by the value of one label. */
  by(metric: string, label: string): Map<string, number> {
    const sums = new Map<string, number>();
    for (const each of this.series.values()) {
      if (each.metric !== metric) continue;
      const key = labelIn(each.labels, label);
      sums.set(key, (sums.get(key) ?? 0) + each.value);
    }
    return sums;
  }

  /** Returns the sum of all of a metric's series, or undefined if it has none but zeros. */
  sum(metric: string): number | undefined {
    const own = [...this.series.values()].filter((each) => each.metric === metric);
    return own.length > 0 ? sumOf(own, ({ value }) => value) : undefined;
  }
}
