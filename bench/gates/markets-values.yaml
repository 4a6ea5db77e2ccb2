extraArgs:
  expander: priority,least-waste
  scale-down-unneeded-time: 2m
  scale-down-delay-after-add: 2m
expanderPriorities: { 50: [spot], 10: [".*"] }
