/** Takes one line for a person who is waiting. */
export type Progress = (message: string) => void;

/** Says each minute that `work` goes on, so that it can be told from a hang. */
export async function reportingOn<Result>(
  work: Promise<Result>,
  title: string,
  progress: Progress,
): Promise<Result> {
  let minutes = 0;
  const timer = setInterval(() => progress(`${title}: running for ${++minutes} min`), 60_000);
  return work.finally(() => clearInterval(timer));
}
