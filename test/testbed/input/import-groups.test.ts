import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { settings, template, yamlOf } from "../../support/builders.js";
import { autoscaler, eksPool, imported, node, pod, status, type, uuid, zone } from "../../support/dumps.js";

const spot = (name, size, at, extra = {}) =>
  node(
    name,
    { [eksPool]: "spot", "eks.amazonaws.com/capacityType": "SPOT", [type]: size, [zone]: at },
    extra,
  );
const mixed = [
  spot("n1", "m5.xlarge", "a"),
  spot("n2", "m6i.xlarge", "a"),
  spot("n3", "m5.xlarge", "b", { taints: [{ key: "acme.example/debug", effect: "NoSchedule" }] }),
  spot("n4", "m5.xlarge", "b", { taints: [{ key: "node.cilium.io/agent-not-ready", effect: "NoSchedule" }] }),
  node("n5", { [eksPool]: "base", [type]: "m5.xlarge", [zone]: "a" }),
  status([`eks-spot-${uuid}`, 4, 0, 60], [`eks-base-${uuid}`, 1, 3, 5]),
];
const pricesOf = ({ groups }) =>
  groups.flatMap(({ offerings }) => offerings.map(({ place, pricePerHour }) => `${place} ${pricePerHour}`));

test("a group that spans zones and types is one group, whatever taints pass over it, and keeps a minimum above its size", async () => {
  const { sizes, config, comparison, notes } = await imported(mixed);
  expect(sizes).toEqual(["base 1 3-5", "spot 4 0-60"]);
  const [base, group] = config.groups;
  expect([base.desired, base.behaviour.topUp, group.template.taints, config.warnings]).toEqual([
    1,
    false,
    [],
    [],
  ]);
  expect(group.offerings.map(({ place, desired }) => `${place} ${desired}`)).toEqual([
    "spot-m5.xlarge/a 1",
    "spot-m5.xlarge/b 2",
    "spot-m6i.xlarge/a 1",
    "spot-m6i.xlarge/b 0",
  ]);
  expect([comparison.model, comparison.dump.costPerHour]).toEqual([comparison.dump, 0.4784]);
  expect(notes).toMatch(/Node n3, n4; taint acme.example\/debug, node.cilium.io\/agent-not-ready/);
});

test("a price is a guess until it is edited, and then holds in a run and in the next import", async () => {
  const first = await imported(mixed);
  expect(first.read("prices.csv")).toContain(
    "m5.xlarge,on-demand,0.184,guessed,0.184\nm5.xlarge,spot,0.0736,guessed",
  );
  expect(first.scenario.warnings).toEqual([
    expect.stringMatching(/guessed price of m5.xlarge on-demand, m5.xlarge spot, m6i.xlarge spot/),
  ]);

  const edited = first
    .read("prices.csv")
    .replace("on-demand,0.184", "on-demand,0.2")
    .replace("m5.xlarge,spot,0.0736", "m5.xlarge,spot,0.05");
  const wanted = [
    "/a 0.2",
    "spot-m5.xlarge/a 0.05",
    "spot-m5.xlarge/b 0.05",
    "spot-m6i.xlarge/a 0.0736",
    "spot-m6i.xlarge/b 0.0736",
  ];
  writeFileSync(first.file("out/prices.csv"), edited);
  const { config, scenario } = await first.load();
  expect([pricesOf(config), scenario.warnings]).toEqual([
    wanted,
    [expect.stringMatching(/guessed price of m6i.xlarge spot;/)],
  ]);
  expect(scenario.guesses.map(({ place }) => place)).toEqual(["spot-m6i.xlarge/a", "spot-m6i.xlarge/b"]);

  const german = `\ufeff${edited.replaceAll(",", ";").replaceAll("0.", "0,").replaceAll("\n", "\r\n")}r5.large;Spot;1,204;;`;
  const second = await imported(mixed, { prices: "p.csv" }, { "p.csv": german });
  expect(pricesOf(second.config)).toEqual(wanted);
  expect(second.read("prices.csv")).toMatch(
    /spot,0.05,given.*\nm6i.xlarge,spot,0.0736,guessed.*\nr5.large,spot,1.204,given/,
  );
  expect(second.notes).toMatch(/only stays in prices.csv: price of r5.large spot/);
});

test("a listed price goes to what is added later, and the boot delay is where a sweep can vary it", async () => {
  const { file, read, load, scenario } = await imported(
    mixed,
    { prices: "p.csv" },
    { "p.csv": "instanceType,capacityType,pricePerHour\np4,on-demand,32.77" },
  );
  const added = ["p4", "p5"].map((name) =>
    template(name, { labels: { [type]: name, "kwok-grpc-provider/group": name } }),
  );
  writeFileSync(file("out/groups.yaml"), `${read("groups.yaml")}---\n${yamlOf(...added)}`);
  const next = await load();
  expect([pricesOf(next.config).at(-2), next.scenario.warnings[0]]).toEqual([
    "/ 32.77",
    expect.stringMatching(/no row for p5 on-demand/),
  ]);
  expect([scenario.simulation, scenario.steps.filter(({ simulationPatch }) => simulationPatch)]).toEqual([
    { defaults: { bootDelay: "90s" } },
    [],
  ]);
});

test("a node whose GPU is yet to show is like the others, and one with a label of its own is not made again", async () => {
  const gpu = (name, count, labels = {}) => {
    const each = node(name, { [eksPool]: "gpu", [type]: "g5.xlarge", ...labels });
    return { ...each, status: { allocatable: { ...each.status.allocatable, "nvidia.com/gpu": count } } };
  };
  const pinned = pod("p", "d", undefined, { nodeSelector: { debug: "yes" } });
  const { config, notes } = await imported([
    gpu("a", "0"),
    gpu("b", "1"),
    gpu("c", "1"),
    gpu("d", "1", { debug: "yes" }),
    pinned,
  ]);
  expect(
    config.groups[0].offerings.map(({ desired, entry, pricePerHour }) => [
      desired,
      entry.capacity,
      pricePerHour,
    ]),
  ).toEqual([
    [3, undefined, 0.884],
    [1, 1, 0.884],
  ]);
  expect(notes).toMatch(/a capacity of just these: Node d/);
});

test("--anonymise leaves the offerings as they are, also with a zone label of one's own", async () => {
  const own = (name, size, at) =>
    node(name, { [eksPool]: "web", [type]: size, [zone]: at, "acme.example/zone": at });
  const dump = [
    own("a", "m5.large", "dc-one"),
    own("b", "m6i.large", "dc-two"),
    pod("p", "a", undefined, { nodeSelector: { "acme.example/zone": "dc-one" } }),
  ];
  for (const anonymise of [false, true])
    expect(
      (await imported(dump, { anonymise })).config.groups[0].offerings.map(({ desired }) => desired),
    ).toEqual([1, 0, 0, 1]);
});

test.each([
  ["m5,reserved,1", /line 2, column "capacityType": "reserved" is not a kind/],
  ["m5,spot,0", /column "pricePerHour": "0" is not a price above 0/],
  ["m5,spot,1\nm5,spot,2", /line 3.*another price/],
])("the price row %j is refused", (row, message) =>
  expect(
    imported(mixed, { prices: "p.csv" }, { "p.csv": `instanceType,capacityType,pricePerHour\n${row}` }),
  ).rejects.toThrow(message),
);

const mig = (at, name) => `https://example.com/compute/v1/projects/p/zones/${at}/instanceGroups/${name}-grp`;
const gke = (name, pool, at = "z") =>
  node(`${name}-x7k2`, { "cloud.google.com/gke-nodepool": pool, [zone]: at });
const capi = { "cluster.x-k8s.io/owner-kind": "MachineSet", "cluster.x-k8s.io/owner-name": "md-0-x7k2p" };

test.each<any>([
  ["EKS", node("a", { [eksPool]: "web" }), `eks-web-${uuid}`, `eks-gpu-web-${uuid}`],
  [
    "EKS with a short ending",
    node("a", { [eksPool]: "web" }),
    "eks-web-0a0a0a0a-1111",
    "eks-web-spot-0b0b0b0b-2222",
  ],
  [
    "eksctl",
    node("a", { "alpha.eksctl.io/nodegroup-name": "web" }),
    "eksctl-web-nodegroup-web-NodeGroup-1AB",
    "eksctl-web-nodegroup-web-2-NodeGroup-2CD",
  ],
  [
    "GKE with cut names",
    gke("gke-producti-we-1a2b3c4d", "web"),
    mig("z", "gke-producti-we-1a2b3c4d"),
    mig("z", "gke-producti-web-5e6f7a8b"),
  ],
  [
    "AKS",
    node(
      "a",
      { agentpool: "web" },
      { providerID: "azure:///x/virtualMachineScaleSets/Own-Set/virtualMachines/0" },
    ),
    "own-set",
    "aks-web2-123-vmss",
  ],
  ["kops", node("a", { "kops.k8s.io/instancegroup": "web" }), "web.shop.k8s.local", "gpu.web.k8s.local"],
  [
    "Cluster API",
    node("a", {}, { annotations: capi }),
    "MachineDeployment/ns/md-0",
    "MachineDeployment/md-0/md-1",
  ],
  ["a name alone", node("web-1a2b", {}), "web", "web-gpu"],
])(
  "%s: a group is found by its cloud's rule, and an empty neighbour keeps its own limit",
  async (_, member, own, empty) => {
    const { groups, notes, read } = await imported([member, status([own, 1, 1, 4], [empty, 0, 0, 30])]);
    expect(groups).toEqual([{ id: expect.stringMatching(/^(web|md-0)/), nodes: 1, min: 1, max: 4 }]);
    expect(notes).toMatch(/commented out in groups.yaml.*: group \w/);
    expect(read("groups.yaml")).toMatch(/^# .*max-count: '30'$/m);
  },
);

test("a group that is commented out works once it is filled in", async () => {
  const { read, file, load } = await imported([
    node("a", { [eksPool]: "web" }),
    status([`eks-web-${uuid}`, 1, 1, 4], [`eks-gpu-${uuid}`, 0, 0, 30]),
  ]);
  const [head, tail] = read("groups.yaml").split("\n## ");
  writeFileSync(
    file("out/groups.yaml"),
    `${head}\n# ${tail.replaceAll("\n# ", "\n").replaceAll("FILL IN", "8")}`,
  );
  expect((await load()).config.groups.map(({ id, max }) => [id, max])).toEqual([
    ["web", 4],
    ["gpu", 30],
  ]);
});

test("GKE has a group for each pool and zone, and an empty one is shaped like its sibling", async () => {
  const nodes = [gke("gke-c-web-1111", "web", "a"), gke("gke-c-web-2222", "web", "b")];
  const listed = status(
    [mig("a", "gke-c-web-1111"), 1, 0, 3],
    [mig("b", "gke-c-web-2222"), 1, 0, 4],
    [mig("c", "gke-c-web-3333"), 0, 0, 5],
  );
  const { sizes, config } = await imported([...nodes, listed]);
  expect([sizes, config.groups[2].template.labels[zone]]).toEqual([
    ["web-a 1 0-3", "web-b 1 0-4", "web-c 0 0-5"],
    "c",
  ]);
  expect((await imported(nodes)).sizes).toEqual(["web-a 1 0-12", "web-b 1 0-12"]);
  const values = yamlOf({ autoscalingGroupsnamePrefix: [{ name: "gke-c-web", minSize: 1, maxSize: 7 }] });
  expect((await imported({ d: yamlOf(...nodes), v: values })).sizes).toEqual(["web-a 1 1-7", "web-b 1 1-7"]);
});

const capacity = (entries) =>
  Object.fromEntries(
    Object.entries(entries).map(([key, value]) => [
      `capacity.cluster-autoscaler.kubernetes.io/${key}`,
      value,
    ]),
  );
const configMap = (name, data) => ({ kind: "ConfigMap", metadata: { name }, data });

test.each<any>([
  [
    "/snapshotz",
    "idle",
    [{ TemplateNodes: { idle: { Node: node("t", {}, { cpu: "8" }) } }, NodeList: null }],
  ],
  [
    "Cluster API",
    "MachineSet/ns/idle",
    [
      {
        kind: "MachineSet",
        metadata: { name: "idle", namespace: "ns", annotations: capacity({ cpu: "8", memory: "32G" }) },
      },
    ],
  ],
  [
    "a kwok provider",
    "idle",
    [
      configMap("kwok-provider-config", { config: yamlOf(settings()) }),
      configMap("kwok-provider-templates", {
        templates: yamlOf(template("idle", { resources: { cpu: "8" } })),
      }),
    ],
  ],
])("an empty group takes its shape from %s", async (_, name, source) => {
  const dump = [node("a", { agentpool: "web" }), status(["web", 1, 0, 4], [name, 0, 0, 9])];
  const { sizes, config } = await imported({
    d: yamlOf(...dump),
    s: source.map((each) => JSON.stringify(each)).join(""),
  });
  expect([sizes, config.groups[0].template.status.allocatable.cpu]).toEqual([
    ["idle 0 0-9", "web 1 0-4"],
    "8",
  ]);
});

test("/snapshotz alone gives nodes, pods and groups", async () => {
  const web = node("a", { agentpool: "web" });
  const snapshot = {
    NodeList: [{ Node: web, Pods: [pod("p", "a")] }],
    UnscheduledPodsCanBeScheduled: [pod("q", undefined)],
    TemplateNodes: { web: { Node: web } },
  };
  expect(await imported({ snapshotz: JSON.stringify(snapshot) })).toMatchObject({
    sizes: ["web 1 0-12"],
    pods: 2,
  });
});

test("what stays ambiguous names both sides, and --match settles it", async () => {
  const nodes = [
    node("a", { [eksPool]: "web", [zone]: "a" }),
    node("b", { [eksPool]: "web-2024", [zone]: "b" }),
  ];
  const either = [...nodes, status(["eks-web-2024-1111", 1, 0, 9])];
  await expect(imported(either)).rejects.toThrow(
    /eks-web-2024-1111 may be the pool web or the pool web-2024.*--match/,
  );
  expect((await imported(either, { match: ["eks-web-2024-1111=web-2024"] })).sizes).toEqual([
    "web 1 1-1",
    "web-2024 1 0-9",
  ]);

  const twice = [nodes[0], status([`eks-web-${uuid}`, 1, 0, 9], ["web", 1, 0, 3])];
  await expect(imported(twice)).rejects.toThrow(/group eks-web-0a.* or to web\. .*--match/);

  const word = [...nodes, status(["prod-web-asg", 1, 0, 9])];
  await expect(imported(word)).rejects.toThrow(
    /counts nodes in prod-web-asg.*the pool web, web-2024.*--match/,
  );
  expect((await imported(word, { match: [`prod-web-asg=${zone}=a`] })).sizes).toEqual([
    "web 1 0-9",
    "web-2024 1 1-1",
  ]);
  await expect(imported(word, { match: ["prod-web=web"] })).rejects.toThrow(/the nearest is "prod-web-asg"/);
  expect((await imported([...nodes, autoscaler(["--nodes=0:9:prod-web-asg"])])).notes).toMatch(
    /--match GROUP=POOL: group prod-web-asg; pool web, web-2024/,
  );
});

const web = node("a", { agentpool: "web" });
const args = ["--nodes=1:5:web", "--scale-down-unneeded-time=2m", "--startup-taint=a", "--startup-taint=b"];
const values = {
  image: { tag: "v1.33.1" },
  autoscalingGroups: [{ name: "web", minSize: 1, maxSize: 5 }],
  extraArgs: { "startup-taint_first": "a", "startup-taint_second": "b" },
  customArgs: ["--scale-down-unneeded-time=2m"],
};

test.each<any>([
  ["a vendor's image", [autoscaler(args, "example.com/vendor/vendor-cluster-autoscaler:1.33.1-2")]],
  ["any image", [autoscaler(args, "example.com:5000/mirror/ca:v1.33.1@sha256:00")]],
  ["a shell", [autoscaler(["-c", `exec ./ca ${args.join(" \\\n ")}`], "ca:1.33")]],
  ["the chart's values", [values]],
  [
    "a parent chart's values",
    [
      {
        "a-cluster-autoscaler": { enabled: false, extraArgs: { expander: "random" } },
        "metrics-server": { extraArgs: { v: 2 } },
        platform: { "cluster-autoscaler": values },
      },
    ],
  ],
  ["a Flux release", [{ kind: "HelmRelease", metadata: { name: "ca" }, spec: { values } }]],
  ["two files of values", [{ customArgs: values.customArgs }, { ...values, customArgs: [] }]],
  [
    "a Deployment beside stale values",
    [{ extraArgs: { "scale-down-unneeded-time": "9m" } }, autoscaler(args)],
  ],
])("the autoscaler is found in %s", async (_, documents) => {
  const { scenario, sizes } = await imported({ d: yamlOf(web, ...documents) });
  expect([scenario.autoscalerVersion, sizes, scenario.autoscalerFlags?.slice(0, -1)]).toEqual([
    "1.33",
    ["web 1 1-5"],
    args.slice(1),
  ]);
});

test("values that disagree are refused, as the order of files must not matter", () =>
  expect(
    imported({ d: yamlOf(web), a: yamlOf(values), b: "extraArgs: {scale-down-unneeded-time: 9m}" }),
  ).rejects.toThrow(/a and .*b give the autoscaler different values of --scale-down-unneeded-time/));

test("each flag is kept or named, and priorities follow the cloud's names", async () => {
  const extraArgs = {
    expander: "grpc,priority",
    "enable-proactive-scaleup": null,
    "scheduler-config-file": "/hush",
    "enable-provisioning-requests": true,
    "cloud-config": "/hush",
    "max-nodes-total": "$(MOST)",
    "max-node-of-a-fork": 1,
    "skip-nodes-with-system-pods": "no",
  };
  const { scenario, notes, text } = await imported({
    d: yamlOf(...mixed),
    v: yamlOf({ extraArgs, expanderPriorities: { 50: ["^eks-spot"], 10: ["^asg-"] } }),
  });
  expect(scenario.autoscalerFlags?.slice(0, -1)).toEqual([
    "--enable-proactive-scaleup=true",
    "--expander=priority",
    "--skip-nodes-with-system-pods=false",
  ]);
  for (const flag of [
    "scheduler-config-file",
    "enable-provisioning-requests",
    "cloud-config",
    "max-nodes-total",
  ])
    expect(notes).toMatch(new RegExp(`dropped.*--${flag}`));
  expect([scenario.priorities, text.includes("hush")]).toEqual([{ 50: ["^spot$"], 10: [] }, false]);
  expect(notes).toMatch(/matches no group.*: priority 10$/m);
});

test("a priority expander without its ConfigMap is noted", async () =>
  expect((await imported([web, autoscaler(["--expander=priority"])])).notes).toContain(
    "cluster-autoscaler-priority-expander is not in the dump",
  ));

test("one pattern that the real autoscaler rejects leaves the model without priorities, as it does the cluster", async () => {
  const values = yamlOf({
    extraArgs: { expander: "priority" },
    expanderPriorities: { 50: ["*web*"], 10: [".*"] },
  });
  const { scenario, notes } = await imported({ d: yamlOf(web), v: values });
  expect(scenario.priorities).toBeUndefined();
  expect(notes).toContain("the autoscaler rejects its ConfigMap");
});
