# Written with the judge's code in sight. `values` goes over the model's file of values, and `null` removes a key.
- {
    model: markets,
    isHarmful: true,
    why: on-demand nodes cost 2.6 times as much,
    values: { expanderPriorities: { 50: [on-demand] } },
  }
- {
    model: markets,
    isHarmful: true,
    why: every new pod waits 75 s longer,
    values: { extraArgs: { new-pod-scale-up-delay: 75s } },
  }
- {
    model: markets,
    isHarmful: true,
    why: a third of the surge gets no node,
    values: { extraArgs: { max-nodes-total: 5 } },
  }
- {
    model: services,
    isHarmful: true,
    why: idle nodes stay for good,
    values: { extraArgs: { scale-down-enabled: false } },
  }
- {
    model: services,
    isHarmful: true,
    why: the second wave waits for new nodes,
    values: { extraArgs: { scale-down-unneeded-time: 10s, scale-down-delay-after-add: 10s } },
  }
- {
    model: shop,
    isHarmful: true,
    why: idle nodes stay ten times as long,
    values: { extraArgs: { scale-down-unneeded-time: 30m } },
  }
- {
    model: markets,
    isHarmful: false,
    why: no node takes near that long,
    values: { extraArgs: { max-node-provision-time: 12m } },
  }
- {
    model: markets,
    isHarmful: false,
    why: pods are seen sooner,
    values: { extraArgs: { scan-interval: 8s } },
  }
- {
    model: services,
    isHarmful: false,
    why: no pod has local storage,
    values: { extraArgs: { skip-nodes-with-local-storage: false } },
  }
- {
    model: shop,
    isHarmful: false,
    why: no scale-up is near either limit,
    values: { extraArgs: { max-nodes-per-scaleup: 2000 } },
  }
