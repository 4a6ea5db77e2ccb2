/** Takes one line for a person who is waiting. */
export type Progress = (message: string) => void;
