extraArgs:
  expander: least-waste
  scale-down-unneeded-time: 3m
  scale-down-delay-after-add: 2m
