autoscaler:
  flags: { scale-down-delay-after-add: 2m }
steps:
  - pods: { name: web, count: 10, cpu: 2 }
  - sleep: 2m
  - scale: { workload: web, to: 2 }
  - sleep: 12m
thresholds:
  cost: { max: +2% }
sweep:
  vary:
    autoscaler.flags.scale-down-unneeded-time: [10m, 3m]
