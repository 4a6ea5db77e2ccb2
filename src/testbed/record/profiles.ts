/** What `--profile` writes into a run's directory. */
export const profileFiles = {
  cpu: "autoscaler-cpu.pprof",
  heapAtStart: "autoscaler-heap-start.pprof",
  heap: "autoscaler-heap.pprof",
};
