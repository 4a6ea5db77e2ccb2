# yaml-language-server: $schema=../../schema/scenario.schema.json
name: GPU from zero
description: GPU pods wake an empty group whose nodes are slow to boot and to become Ready.
speed: auto
provider:
  simulation:
    groups:
      gpu: { bootDelay: { min: 2m, max: 4m }, readyDelay: 1m }
steps:
  - pods: { name: train, count: 8, gpu: 1 }
  - wait: { runningPods: 8, group: gpu, readyNodes: 8, timeout: 20m }
  - delete: train
  - wait: { nodes: 0, timeout: 30m }
thresholds:
  peakNodes: { max: 8 }
  podWaitMax: { max: 8m }
