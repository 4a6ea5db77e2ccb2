import { readFileSync } from "node:fs";
import { budget, csiNode, deployment, resourceSlice, statefulSet, template, timed } from "./builders.js";

/** The codes of the manual's table. */
export const documentedCodes = [
  ...readFileSync("docs/reasons.md", "utf8").matchAll(/^\| \w+ +\| `([a-z-]+)`/gm),
].map(([, code]) => code);

const zone = "topology.kubernetes.io/zone";
const hostname = "kubernetes.io/hostname";
const small = { cpu: "100m" };
const evictable = "cluster-autoscaler.kubernetes.io/safe-to-evict";

/** A Deployment whose pods run in the groups with the label `case: NAME`. */
const app = (name, spec: any = {}, replicas = 1): any =>
  deployment(name, replicas, { requests: small, nodeSelector: { case: name }, ...spec });
const group = (name, options: any = {}, id = name) =>
  template(id, { ...options, labels: { case: name, ...options.labels } });
const renamed = (name, other, spec = {}) => app(other, { nodeSelector: { case: name }, ...spec });
function annotated(workload, annotations) {
  workload.spec.template.metadata.annotations = annotations;
  return workload;
}
const daemonSet = ({ spec: { selector, template: pod }, ...rest }: any) => ({
  ...rest,
  kind: "DaemonSet",
  spec: { selector, template: pod },
});
const barePod = (name, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, ...metadata },
  spec: app(name).spec.template.spec,
});
const priorityClass = (name, value, more = {}) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
  ...more,
});
const claimSpec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const claim = (name, spec = {}) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name },
  spec: { ...claimSpec, ...spec },
});
const mounting = (claimName) => ({ volumes: [{ name: "v", persistentVolumeClaim: { claimName } }] });
const volumeIn = (name, place) => [
  {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name },
    spec: {
      capacity: { storage: "1Gi" },
      accessModes: claimSpec.accessModes,
      storageClassName: "",
      csi: { driver: "disk.example.com", volumeHandle: name },
      nodeAffinity: {
        required: {
          nodeSelectorTerms: [{ matchExpressions: [{ key: zone, operator: "In", values: [place] }] }],
        },
      },
    },
  },
  claim(name, { storageClassName: "", volumeName: name }),
];
const spreadOver = (name, minDomains) => ({
  topologySpreadConstraints: [
    {
      maxSkew: 1,
      minDomains,
      topologyKey: zone,
      whenUnsatisfiable: "DoNotSchedule",
      labelSelector: { matchLabels: { app: name } },
    },
  ],
});
const zonal = (name, zones, options = {}) =>
  zones.map((each) => group(name, { ...options, labels: { [zone]: each } }, `${name}-${each}`));
const withHostPort = {
  containers: [{ name: "main", image: "pause", ports: [{ containerPort: 80, hostPort: 80 }] }],
};
const deviceClaim = (name) => ({ resourceClaims: [{ name: "device", resourceClaimTemplateName: name }] });
const devices = [
  { apiVersion: "resource.k8s.io/v1", kind: "DeviceClass", metadata: { name: "any" }, spec: {} },
  {
    apiVersion: "resource.k8s.io/v1",
    kind: "ResourceClaimTemplate",
    metadata: { name: "one" },
    spec: { spec: { devices: { requests: [{ name: "device", exactly: { deviceClassName: "any" } }] } } },
  },
];
const requestsCrd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "provisioningrequests.autoscaling.x-k8s.io" },
  spec: {
    group: "autoscaling.x-k8s.io",
    scope: "Namespaced",
    names: { kind: "ProvisioningRequest", plural: "provisioningrequests" },
    versions: ["v1", "v1beta1"].map((name) => ({
      name,
      served: true,
      storage: name === "v1",
      schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
    })),
  },
};

/**
 * Each case has groups of its own, and is `of` a waiting "pod", a "group" or a "node". Its objects are applied `first`, in
 * the `setup` or as the `load`. `says` must match the whole explanation, with the programs' own words.
 */
const waiting = (code, spec = {}, more: any = {}) => ({
  code,
  of: "pod",
  templates: [group(code)],
  load: [app(code, spec)],
  ...more,
});
const kept = (code, setup, more: any = {}) => ({
  code,
  of: "node",
  templates: [group(code, { desired: 2 })],
  setup,
  ...more,
});
const twins = (code, second, more = {}) => ({
  code,
  of: "group",
  templates: [group(code, {}, `${code}-a`), group(code, second, `${code}-b`)],
  load: [app(code, { requests: { cpu: "3" } }, 4)],
  says: /from 0 to 4/,
  ...more,
});
const big = { requests: { cpu: "3" } };
const noPlace = /autoscaler .*: can reschedule only/;

/** The cases of one lab share its flags. It is asked about after `lasts`. */
export const labs: any[] = [
  {
    name: "pods that are left out",
    lasts: "3m",
    cases: [
      waiting("gated", { schedulingGates: [{ name: "quota" }] }),
      waiting("other-scheduler", { schedulerName: "absent" }),
      waiting("expendable", { priorityClassName: "filler" }, { first: [priorityClass("filler", -20)] }),
      waiting(
        "never-preempts",
        { ...big, priorityClassName: "polite" },
        {
          templates: [group("never-preempts", { min: 1 })],
          first: [priorityClass("polite", 100, { preemptionPolicy: "Never" })],
          setup: [renamed("never-preempts", "filler", { ...big, priorityClassName: "filler" })],
        },
      ),
      waiting(
        "preempting",
        { ...big, priorityClassName: "urgent" },
        {
          templates: [group("preempting", { min: 1, max: 1 })],
          first: [priorityClass("urgent", 100)],
          setup: [
            timed(renamed("preempting", "slow", { ...big, terminationGracePeriodSeconds: 3600 }), {
              "stops-in": "1h",
            }),
          ],
        },
      ),
      waiting(
        "daemon-set",
        {},
        {
          templates: [group("daemon-set", { min: 1 })],
          load: [daemonSet(app("daemon-set", { requests: { cpu: "5" } }))],
          says: /Free some cpu/,
        },
      ),
      waiting(
        "too-new",
        {},
        {
          load: [annotated(app("too-new"), { "cluster-autoscaler.kubernetes.io/pod-scale-up-delay": "1h" })],
        },
      ),
      waiting("unbound-claim", mounting("absent")),
      waiting("not-queued", { resourceClaims: [{ name: "device", resourceClaimName: "absent" }] }),
      // The template's DeviceClass is left out.
      waiting("missing-claim", deviceClaim("one"), { first: devices.slice(1) }),
      waiting("missing-toleration", { tolerations: [] }),
      waiting("booting", {}, { simulation: { bootDelay: "10m" }, says: /scale-up of booting/ }),
    ],
  },
  {
    name: "groups that are passed over",
    flags: ["--startup-taint=agent"],
    zones: { empty: { capacity: 0 } },
    lasts: "4m",
    cases: [
      waiting("fits-no-group", { requests: { cpu: "5" } }, { says: /would not take it: Insufficient cpu/ }),
      waiting(
        "max-size",
        {},
        {
          templates: [group("max-size", { max: 1 })],
          load: [app("max-size", big, 2)],
          says: /max node group size reached/,
        },
      ),
      waiting("backoff", {}, { simulation: { capacity: 0 }, says: /in backoff after failed scale-up/ }),
      waiting("volume-zone", mounting("in-b"), {
        templates: [...zonal("volume-zone", ["a"]), ...zonal("volume-zone", ["b"], { max: 0 })],
        first: volumeIn("in-b", "b"),
        says: /in-b is in zone b[^]*volume-zone-b is at its max-count/,
      }),
      waiting("mixed-group", mounting("in-c"), {
        templates: [group("mixed-group", { min: 2 })],
        simulation: { offerings: [{ zones: ["a", "b", "c"], desired: { a: 1, b: 1 } }] },
        first: volumeIn("in-c", "c"),
        says: /would not take it[^]*in zone c[^]*those are in a and b/,
      }),
      waiting(
        "spread-zone",
        {},
        {
          templates: [
            ...zonal("spread-zone", ["a", "b"], { min: 1 }),
            ...zonal("spread-zone", ["c"], { max: 0 }),
          ],
          load: [app("spread-zone", spreadOver("spread-zone", 3), 3)],
          says: /no scale-up: .*topology spread[^]*only in zone c/,
        },
      ),
      waiting("capacity", {}, { simulation: { capacity: 0 }, says: /STOCKOUT/ }),
      waiting("zone-capacity", {}, { templates: zonal("zone-capacity", ["empty"]), says: /STOCKOUT/ }),
      waiting("never-registers", {}, { simulation: { neverRegisterRate: 1 } }),
      waiting("never-ready", {}, { simulation: { neverReadyRate: 1 } }),
      waiting(
        "taint-never-lifted",
        {},
        {
          templates: [
            group("taint-never-lifted", {
              taints: [{ key: "agent", effect: "NoSchedule" }],
            }),
          ],
        },
      ),
      waiting(
        "template-differs",
        {},
        { simulation: { advertised: { metadata: { labels: { case: null } } } }, says: /would not take it/ },
      ),
      waiting(
        "late-model",
        { requests: { "example.com/fpga": "1" } },
        {
          templates: [group("late-model", { min: 1, resources: { "example.com/fpga": "1" } })],
          simulation: { resourceDelay: { "example.com/fpga": "1h" } },
          says: /would not take it: Insufficient example.com\/fpga/,
        },
      ),
      twins("not-balancing", {}),
      twins("expander", {}),
    ],
  },
  {
    name: "devices",
    since: "1.35",
    flags: ["--scale-down-unneeded-time=1h", "--enable-csi-node-aware-scheduling"],
    lasts: "2m",
    cases: [
      waiting("no-devices", deviceClaim("one"), { first: devices }),
      waiting("dra-from-zero", deviceClaim("one"), {
        templates: [group("dra-from-zero"), resourceSlice("dra-from-zero", "d0")],
      }),
      kept("device", [app("device", { ...deviceClaim("one"), nodeSelector: { case: "device" } })], {
        templates: [
          group("device", { desired: 1 }),
          resourceSlice("device", "d0", "d1", "d2"),
          group("device", { min: 1 }, "no-slices"),
        ],
        says: noPlace,
      }),
      kept("volume-limit", [withSelector(statefulSet("volume-limit", 2))], {
        templates: [group("volume-limit", { desired: 2 }), csiNode("volume-limit", 1)],
        says: noPlace,
      }),
    ],
  },
  {
    name: "balancing",
    flags: ["--balance-similar-node-groups", "--balancing-ignore-label=pool"],
    lasts: "1m",
    cases: [
      twins("unlike-resources", { resources: { memory: "15800Mi" } }),
      twins("unlike-labels", { labels: { team: "ml" } }),
    ],
  },
  {
    name: "instances that are given up without a backoff",
    since: "1.36",
    flags: ["--max-node-provision-time=55s"],
    lasts: "250s",
    cases: [waiting("no-backoff", {}, { simulation: { neverRegisterRate: 1, listDelay: "0s" } })],
  },
  {
    name: "a limit on cores",
    flags: ["--cores-total=0:4"],
    lasts: "1m",
    cases: [
      waiting(
        "resource-limit",
        {},
        { load: [app("resource-limit", big, 2)], says: /limit on cpu. Raise the maximum of --cores-total/ },
      ),
    ],
  },
  {
    name: "a limit on nodes",
    flags: ["--max-nodes-total=1"],
    lasts: "1m",
    cases: [waiting("max-nodes-total", {}, { load: [app("max-nodes-total", big, 2)] })],
  },
  {
    name: "a ProvisioningRequest",
    flags: ["--enable-provisioning-requests"],
    lasts: "1m",
    cases: [
      waiting(
        "provisioning-request",
        {},
        {
          first: [requestsCrd],
          load: [
            annotated(app("provisioning-request"), {
              "cluster-autoscaler.kubernetes.io/consume-provisioning-request": "batch",
            }),
          ],
        },
      ),
    ],
  },
  {
    name: "another scheduler's autoscaler",
    since: "1.36",
    flags: ["--allowed-scheduler-names=batch"],
    lasts: "1m",
    cases: [waiting("ignored-scheduler")],
  },
  {
    name: "an empty cluster",
    flags: ["--scale-up-from-zero=false"],
    lasts: "1m",
    cases: [waiting("loop-error", {}, { says: /Cluster has no/ })],
  },
  {
    name: "atomic groups",
    since: "1.33",
    flags: ["--max-nodes-total=4", "--scale-down-unneeded-time=10s", "--scale-down-delay-after-add=10s"],
    lasts: "2m",
    cases: [
      waiting(
        "atomic-limit",
        {},
        {
          templates: [group("atomic-limit", { max: 5 })],
          simulation: { autoscalingOptions: { zeroOrMaxNodeScaling: true } },
        },
      ),
      kept("atomic", [app("atomic", big)], {
        templates: [group("atomic", { desired: 2, max: 2 })],
        simulation: { autoscalingOptions: { zeroOrMaxNodeScaling: true } },
      }),
    ],
  },
  {
    name: "nodes that are needed or stuck",
    flags: ["--scale-down-unneeded-time=1h"],
    lasts: "2m",
    cases: [
      kept("utilisation", [app("utilisation", big)]),
      kept("no-place-to-move", [app("no-place-to-move")], {
        templates: [group("no-place-to-move", { desired: 1 })],
        says: noPlace,
      }),
      kept("no-room-together", [app("no-room-together", { requests: { cpu: "900m" } }, 2)], {
        templates: [group("no-room-together", { desired: 1 }), spare("no-room-together")],
        first: [
          app("tight", { requests: { cpu: "2500m" }, nodeSelector: { pool: "spare-for-no-room-together" } }),
        ],
        says: /can reschedule only 1 out of 2[^]*but not together/,
      }),
      kept("room-is-going", [app("room-is-going", { requests: { cpu: "1" } }, 2)], { says: noPlace }),
      kept("daemonset-utilisation", [
        daemonSet(app("daemonset-utilisation", { requests: { cpu: "2200m" } })),
      ]),
      kept("scale-down-disabled", [], {
        templates: [
          withAnnotation(
            group("scale-down-disabled", { desired: 1 }),
            "cluster-autoscaler.kubernetes.io/scale-down-disabled",
          ),
        ],
        says: /marked as no scale down/,
      }),
      kept("no-controller", [barePod("no-controller")], { says: /is not replicated/ }),
      kept("controller-not-found", [
        // The garbage collector leaves a pod alone if it does not know its owner's API.
        barePod("controller-not-found", {
          ownerReferences: [
            { apiVersion: "example.com/v1", kind: "ReplicaSet", name: "gone", uid: "1", controller: true },
          ],
        }),
      ]),
      kept("local-storage", [app("local-storage", { volumes: [{ name: "v", emptyDir: {} }] })], {
        says: /pod with local storage present/,
      }),
      kept("not-safe-to-evict", [annotated(app("not-safe-to-evict"), { [evictable]: "false" })], {
        says: /annotated as not safe to evict/,
      }),
      kept(
        "system-pod",
        [{ ...app("system-pod"), metadata: { name: "system-pod", namespace: "kube-system" } }],
        { says: /kube-system pod present/ },
      ),
      kept(
        "disruption-budget",
        [app("disruption-budget"), budget("disruption-budget", { maxUnavailable: 0 })],
        { says: /not enough pod disruption budget/ },
      ),
      kept(
        "shared-budget",
        [app("shared-budget", { requests: { cpu: "1" } }, 3), budget("shared-budget", { maxUnavailable: 1 })],
        {
          templates: [group("shared-budget", { desired: 3 })],
          says: /not enough pod disruption budget/,
        },
      ),
      kept("anti-affinity", [app("anti-affinity", { alone: true }, 2)], { says: noPlace }),
      kept("volume", [app("volume", mounting("in-a"))], {
        templates: [...zonal("volume", ["a"], { desired: 1 }), ...zonal("volume", ["b"], { min: 1 })],
        first: volumeIn("in-a", "a"),
        says: noPlace,
      }),
      kept("spread", [app("spread", spreadOver("spread", 2), 2)], {
        templates: zonal("spread", ["a", "b"], { desired: 1 }),
        says: noPlace,
      }),
      kept("host-port", [app("host-port", withHostPort, 2)], { says: noPlace }),
      kept(
        "placement-rules",
        [app("placement-rules", { ...withHostPort, ...spreadOver("placement-rules", 2) }, 2)],
        { templates: zonal("placement-rules", ["a", "b"], { desired: 1 }), says: noPlace },
      ),
      kept(
        "pod-affinity",
        [
          app("pod-affinity", {
            affinity: {
              podAffinity: {
                requiredDuringSchedulingIgnoredDuringExecution: [
                  { topologyKey: hostname, labelSelector: { matchLabels: { app: "anchor" } } },
                ],
              },
            },
          }),
        ],
        {
          templates: [group("pod-affinity", { desired: 1 }), group("pod-affinity", { min: 1 }, "unanchored")],
          first: [daemonSet(app("anchor", { nodeSelector: { pool: "pod-affinity" } }))],
          says: noPlace,
        },
      ),
      kept("min-size", [], {
        templates: [group("min-size", { min: 1 })],
        says: /node group min size reached/,
      }),
      kept("not-unneeded-long-enough", [], {
        templates: [group("not-unneeded-long-enough", { desired: 1 })],
        says: /may be removed|was unneeded/,
      }),
      kept("recently-unremovable", [annotated(app("recently-unremovable"), { [evictable]: "false" })], {
        last: [{ delete: "recently-unremovable" }],
      }),
    ],
  },
  {
    name: "removals that wait or fail",
    flags: [
      "--scale-down-unneeded-time=10s",
      "--scale-down-delay-after-add=10s",
      "--max-pod-eviction-time=10s",
      "--max-drain-parallelism=5",
    ],
    lasts: "2m",
    cases: [
      kept(
        "overlapping-budgets",
        [
          app("overlapping-budgets"),
          budget("overlapping-budgets", { maxUnavailable: 1 }),
          { ...budget("overlapping-budgets", { maxUnavailable: 1 }), metadata: { name: "second" } },
        ],
        {
          templates: [group("overlapping-budgets", { desired: 1 }), spare("overlapping-budgets")],
          says: /autoscaler .*could not be removed|more than one PodDisruptionBudget/,
        },
      ),
      kept("being-deleted", [], { simulation: { deleteDelay: "1h" } }),
      kept("on-completion", [annotated(app("on-completion"), { [evictable]: "on-completion" })], {
        since: "1.36",
        templates: [group("on-completion", { desired: 1 }), spare("on-completion")],
      }),
    ],
  },
  {
    name: "a cloud that refuses to delete",
    flags: ["--scale-down-unneeded-time=10s", "--scale-down-delay-after-add=10s"],
    calls: { NodeGroupDeleteNodes: { errorRate: 1 } },
    lasts: "2m",
    cases: [kept("failed-removal", [], { isCause: false })],
  },
  {
    name: "a minimum of cores and of replicas",
    flags: [
      "--scale-down-unneeded-time=10s",
      "--scale-down-delay-after-add=10s",
      "--cores-total=16:100",
      "--min-replica-count=2",
    ],
    lasts: "2m",
    cases: [kept("resource-minimum", []), kept("min-replica-count", [app("min-replica-count")])],
  },
  {
    name: "a cooldown",
    flags: [
      "--scale-down-unneeded-time=0s",
      "--scale-down-delay-after-add=1h",
      "--max-scale-down-parallelism=1",
    ],
    lasts: "2m",
    cases: [
      kept("queued", [app("queued", { requests: { cpu: "500m" } }, 6)], {
        templates: [group("queued", { desired: 6 })],
      }),
      kept("cooldown", [], {
        templates: [group("cooldown")],
        load: [app("cooldown")],
        last: [{ delete: "cooldown" }],
        isCause: false,
      }),
    ],
  },
  {
    name: "scale-down turned off",
    flags: ["--scale-down-enabled=false"],
    lasts: "12m",
    cases: [
      kept("scale-down-off", []),
      {
        code: "not-autoscaled",
        of: "node",
        templates: [],
        setup: [
          {
            apiVersion: "v1",
            kind: "Node",
            metadata: { name: "not-autoscaled", annotations: { "kwok.x-k8s.io/node": "fake" } },
          },
        ],
      },
    ],
  },
  {
    name: "an unready group",
    flags: ["--ok-total-unready-count=0", "--scale-down-unready-time=2h"],
    lasts: "17m",
    cases: [
      waiting(
        "unhealthy-group",
        {},
        { simulation: { neverReadyRate: 1 }, says: /not ready for scale-up|too many unready/ },
      ),
      kept("not-unready-long-enough", [], {
        isCause: false,
        templates: [group("not-unready-long-enough", { desired: 1 }), group("healthy", { min: 5 })],
        simulation: { neverReadyRate: 1 },
      }),
    ],
  },
  {
    name: "unready nodes that stay",
    flags: ["--scale-down-unready-enabled=false", "--scale-down-unready-time=1m"],
    lasts: "20m",
    cases: [
      kept("unready-disabled", [], {
        templates: [group("unready-disabled", { desired: 1 }), group("healthy", { min: 2 })],
        simulation: { neverReadyRate: 1 },
      }),
    ],
  },
  {
    name: "an unready cluster",
    flags: ["--ok-total-unready-count=0"],
    lasts: "17m",
    cases: [waiting("halted", {}, { simulation: { neverReadyRate: 1 } })],
  },
];

/** A node with room that stays, and on which the scheduler puts no pod while another has room. */
function spare(name) {
  return group(name, { min: 1, taints: [{ key: "spare", effect: "PreferNoSchedule" }] }, `spare-for-${name}`);
}

function withSelector(workload) {
  workload.spec.template.spec.nodeSelector = { case: workload.metadata.name };
  return workload;
}

function withAnnotation(node, key) {
  node.metadata.annotations[key] = "true";
  return node;
}
