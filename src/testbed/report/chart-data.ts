// The browser's scripts are checked against these types, so this file must import nothing that needs Node.

/** A moment on the charts. Trouble gets a line and a label, and other kinds get the room that is left. */
export interface Mark {
  at: number;
  kind: "trouble" | "recovery" | "phase" | "routine";
  label: string;
  group?: string;
  /** The mark is a group's part of another, and is shown only while that group is chosen. */
  isPart?: boolean;
  /** The mark has no group and bears on all, so it stays while one is chosen. */
  isForAll?: boolean;
}

export type Values = (number | null)[];

export interface Line {
  label: string;
  /** The index of the run whose times the values belong to. */
  run: number;
  values: Values;
  /** The lines of groups are stacked. */
  group?: string;
  /** Lines with the same number share a colour. A line without a number has the colour of the text. */
  colour?: number;
}

export interface Chart {
  title: string;
  lines: Line[];
  isMoney?: boolean;
  /** The chart is shown only while this group is chosen. */
  onlyFor?: string;
}

/** What browser/charts.ts draws. */
export interface Charts {
  times: number[][];
  /** The measured time, outside which the charts are shaded. Absent if nothing was measured. */
  measured?: { from: number; to: number };
  marks: Mark[];
  charts: Chart[];
}
