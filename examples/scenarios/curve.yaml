steps:
  - pods: { name: web, count: 4, cpu: 1 }
  - curve: { workload: web, file: curve.csv }
