import type { History } from "../history/history.js";
import type { FigureName } from "./figures.js";
import type { View } from "./view.js";

export interface Doubt {
  note: string;
  /** The one thing that the user should do. */
  advice?: string;
  figures: FigureName[];
}

export const wholeNote = ({ note, advice }: Doubt): string => (advice ? `${note} ${advice}` : note);

/** Looks at a run once, and can then say what is doubtful in any part of it. */
export type Doubter = (history: History) => (view: View) => Doubt[];
