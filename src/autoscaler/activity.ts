/** By the autoscaler's metrics, the seconds from its last loop that got through to its last loop. 0 if none has ever failed. */
export function secondsFailing(metrics: string): number {
  if (!/^cluster_autoscaler_errors_total\S* [1-9]/m.test(metrics)) return 0;
  const valueOf = (series: string): number | undefined => {
    const line = metrics.split("\n").find((each) => each.startsWith(`${series} `));
    return line === undefined ? undefined : Number(line.slice(series.length));
  };
  const last = (activity: string): number | undefined =>
    valueOf(`cluster_autoscaler_last_activity{activity="${activity}"}`);
  // Older releases record only that a loop got as far as its decisions.
  const success = last("mainSuccessful") ?? last("autoscaling") ?? valueOf("process_start_time_seconds");
  return (last("main") ?? 0) - (success ?? Infinity);
}
