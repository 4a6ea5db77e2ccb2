/** A moment on the charts. Trouble gets a line and a label; the rest gives way to it. */
export interface Mark {
  at: number;
  kind: "trouble" | "recovery" | "phase" | "routine";
  label: string;
  group?: string;
}

export type Values = (number | null)[];

export interface Line {
  label: string;
  /** The index of the run whose times it shares. */
  run: number;
  values: Values;
  /** The lines of groups are stacked. */
  group?: string;
  /** Lines of one number have one colour. Without one, it has that of the text. */
  colour?: number;
}

export interface Chart {
  title: string;
  lines: Line[];
  isMoney?: boolean;
  /** It is shown only while this group is chosen. */
  onlyFor?: string;
}

/** What browser/charts.ts draws. */
export interface Charts {
  times: number[][];
  /** The rest is shaded. Absent if nothing was measured. */
  measured?: { from: number; to: number };
  marks: Mark[];
  charts: Chart[];
}
