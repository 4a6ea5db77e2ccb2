import { Argument, Command, CommanderError, Option } from "commander";
import { InputError, messageOf } from "../base/errors.js";
import { packageVersion } from "../base/package-files.js";
import { processNames } from "../testbed/run/lab/component-names.js";
import * as flags from "./flags.js";

type Action = (...args: never[]) => Promise<void> | void;

/** Loads a command's code only when it runs, so that `serve` never holds the lab's or the scenarios'. */
function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await load())[name](...(args as never[]));
}

function addProviderCommands(program: Command): void {
  const configFiles = "ConfigMap manifests, a bare config or bare Nodes";
  flags
    .withCluster(program.command("serve").description("run the provider"))
    .addOption(flags.ownerOption())
    .option("--listen <address>", "where to serve gRPC: host:port or unix:///path", "127.0.0.1:8086")
    .option("--http-listen <address>", "where to serve /healthz, /readyz and /metrics; port 0 picks one")
    .addOption(flags.configMapOption())
    .addOption(flags.fileOption(`${configFiles}, instead of the cluster's ConfigMaps`))
    .addOption(
      new Option("--on-cleanup <action>", "what the Cleanup call does to the nodes")
        .choices(["delete", "keep"])
        .default("delete"),
    )
    .option("--register-ready", "create nodes Ready, without waiting for kwok", false)
    .option("--csi-nodes-for-all", "also give a CSINode to others' nodes that lack one", false)
    .addOption(flags.maxNodesOption())
    .option("--tls-cert <file>", "the server certificate")
    .option("--tls-key <file>", "its key")
    .option("--tls-client-ca <file>", "the CA that client certificates must come from")
    .option("--insecure", "allow plaintext on an address other than loopback", false)
    .option("--no-shortcut", "send every call through grpc-js, which is slower")
    .addOption(new Option("--in-lab").hideHelp())
    .addOption(
      new Option("--log-level <level>", "debug logs every call")
        .choices(["trace", "debug", "info", "warn", "error", "fatal", "silent"])
        .default("info"),
    )
    .action(lazy(() => import("./serve.js"), "serve"));

  program
    .command("validate")
    .description(
      "check a configuration, or a scenario or sweep with every file that it names; nothing is started",
    )
    .addOption(flags.fileOption(`${configFiles}; or scenarios`).makeOptionMandatory())
    .addOption(flags.ownerOption())
    .addOption(flags.configMapOption())
    .addOption(flags.maxNodesOption())
    .addOption(flags.outputOption())
    .action(lazy(() => import("./validate.js"), "validate"));

  flags
    .withClient(program.command("groups").description("list a running provider's groups"))
    .addOption(flags.outputOption())
    .action(lazy(() => import("./groups.js"), "groups"));

  flags
    .withClient(program.command("scale").description("set a group's size through a running provider"))
    .argument("<group>")
    .argument("<size>", "the number of nodes", flags.parseCount)
    .action(lazy(() => import("./scale.js"), "scale"));

  flags
    .withCluster(
      program.command("cleanup").description("remove one provider's nodes and state from a cluster"),
    )
    .addOption(flags.ownerOption())
    .option("--dry-run", "only list what would be removed", false)
    .option("--run", "only undo what a killed `run --kubeconfig` left behind", false)
    .option("--stop-deployment <name>", "first scale this Deployment to zero and wait for its pods to go")
    .addOption(flags.outputOption())
    .action(lazy(() => import("./cleanup.js"), "cleanup"));

  flags
    .withInstalledProvider(program.command("doctor").description("say why a cluster is not scaling"))
    .addOption(flags.fileOption("the provider's files, if it was started with -f"))
    .option(
      "--service-account <name>",
      "whose rights to check (default: the provider Deployment's, or your own)",
    )
    .addOption(flags.outputOption())
    .action(lazy(() => import("./doctor.js"), "doctor"));
}

function addLabCommands(program: Command): void {
  const lab = program.command("lab").description("local clusters with the provider in them");
  const name = (): Argument =>
    new Argument("[name]", 'the lab (default: "default")').argParser(flags.parseLabName);
  const up = flags
    .withPrograms(
      lab.command("up").description("start or resume a lab: detached if named, otherwise in the foreground"),
    )
    .addArgument(name())
    .addOption(flags.fileOption("the provider's configuration (default: three example groups)"))
    .addOption(
      new Option("--no-autoscaler", "start none, even if one is in CLUSTER_AUTOSCALER or on PATH").conflicts(
        "autoscalerImage",
      ),
    )
    .option("--pools", "also run `pools serve`, so that kubectl can apply pools")
    .option("--foreground", "stay attached; Ctrl-C removes the lab", false)
    .option("--keep", "in the foreground, keep the lab's data on Ctrl-C", false)
    .action(lazy(() => import("./lab-up.js"), "up"));
  flags.withComponentArgs(up, processNames);
  const load = (): Promise<typeof import("./lab.js")> => import("./lab.js");
  lab
    .command("list")
    .description("show each lab's phase, health and node count")
    .addOption(flags.outputOption())
    .action(lazy(load, "list"));
  lab
    .command("kubeconfig")
    .description("print a lab's kubeconfig")
    .addArgument(name())
    .option("--path", "print the file's path instead", false)
    .action(lazy(load, "kubeconfig"));
  lab
    .command("logs")
    .description("print the end of a lab's logs")
    .addArgument(name())
    .argument("[component]", "one component, such as provider or autoscaler")
    .option("--tail <lines>", "lines per component", flags.parseCount, 50)
    .action(lazy(load, "logs"));
  lab
    .command("down")
    .description("stop a lab and remove its data")
    .addArgument(name())
    .option("--keep", "keep the data, so that `lab up` resumes it", false)
    .action(lazy(load, "down"));
  flags
    .withPrograms(lab.command("install"))
    .description("install the control plane, kwok and, if one is named, an autoscaler into the user's cache")
    .option("--kubectl", "also install a kubectl of the control plane's version, unless one is on PATH")
    .addOption(flags.outputOption())
    .action(lazy(load, "install"));
}

function addPoolCommands(program: Command): void {
  const pools = program.command("pools").description("kwok-operator pools, without the operator");
  const load = (): Promise<typeof import("./pools.js")> => import("./pools.js");
  const pool = (name: string, description: string): Command =>
    flags.withCluster(pools.command(name).description(description));
  const partitions = [
    "--partitions <list>",
    "comma-separated partitions for NodePools (default: the provider's)",
  ] as const;
  pool("apply", "create pools, or bring them to their manifests' count and template")
    .addOption(flags.fileOption("pool manifests").makeOptionMandatory())
    .option(...partitions)
    .action(lazy(load, "apply"));
  pool("serve", "install the pools' CRDs, and keep each pool resource at its count")
    .option(...partitions)
    .action(lazy(load, "serve"));
  pool("list", "list pools, in every namespace unless one is given")
    .addOption(flags.outputOption())
    .action(lazy(load, "list"));
  pool("delete", "remove pools and their objects")
    .argument("[pool...]", "NAME or KIND/NAME")
    .addOption(flags.fileOption("pool manifests"))
    .action(lazy(load, "remove"));
}

function addSweepCommands(program: Command): void {
  const load = (): Promise<typeof import("./sweep.js")> => import("./sweep.js");
  const sweep = program
    .command("sweep")
    .description("run a scenario's variants with several seeds, and compare them");
  flags
    .withOverrides(sweep.command("run", { isDefault: true }))
    .description("run a sweep, or go on with it; the word `run` may be left out")
    .argument("<scenario>", "a scenario file with a sweep block")
    .requiredOption(
      "--out <dir>",
      "where to write the runs, sweep.json, sweep.csv, summary.md, junit.xml and report.html",
    )
    .option(
      "--autoscaler <choice>",
      "a binary, a version or auto; repeat it to compare, the baseline first",
      flags.collect,
    )
    .addOption(flags.kubernetesVersionOption())
    .option(
      "--values <file>",
      "the autoscaler's Helm values, release or manifests, or A,B to layer; repeat it to compare, the baseline first",
      flags.collect,
    )
    .option(
      "--jobs <count>",
      "how many labs run side by side (default: up to 4, as the machine allows)",
      flags.parsePositive,
    )
    .option("--shard <i/n>", "take one of n fixed shares of the runs", flags.parseShard)
    .option("--restart", "discard the runs that the directory holds", false)
    .addOption(flags.outputOption())
    .addOption(flags.strictOption())
    .addOption(flags.noStrictOption())
    .action(lazy(load, "sweep"));
  sweep
    .command("merge")
    .description("join the directories of a sweep's shards")
    .argument("<dir...>")
    .requiredOption("--out <dir>", "where to write the whole sweep")
    .addOption(flags.outputOption())
    .addOption(flags.strictOption())
    .addOption(flags.noStrictOption())
    .action(lazy(load, "merge"));
  sweep.addHelpText("after", "\n`sweep run --help` lists the flags of `sweep SCENARIO`.");
}

function addAdviceCommand(program: Command): void {
  program
    .command("advise")
    .description(
      "search for a cheaper set-up, prove it in labs, and write the changes; it touches no cluster",
    )
    .argument("<scenario>", "a scenario with load, such as an import with history")
    .option("--budget <duration>", "the real time that it may take", "8h")
    .option(
      "--allow <kinds>",
      "the kinds of change to try, such as timers,requests or default,spot",
      flags.collect,
    )
    .option("--jobs <count>", "how many labs run side by side (default: as for a sweep)", flags.parsePositive)
    .option("--out <dir>", "where to write the advice and its rounds (default: results/SCENARIO-advice)")
    .option("--dry-run", "run only the baseline, and list what would be tried", false)
    .option("--next-round", "start no lab: write the next round's sweep, to be run on other machines", false)
    .option("--restart", "discard the rounds that the directory holds", false)
    .option("--set <path=value>", "override the file, as for run; repeatable", flags.collect)
    .option("--autoscaler <choice>", "a binary, a version or auto")
    .addOption(flags.kubernetesVersionOption())
    .addOption(flags.outputOption())
    .addOption(flags.strictOption())
    .option("--no-strict", "exit with 0 if it is inconclusive")
    .action(lazy(() => import("./advise.js"), "advise"));
}

function addScenarioCommands(program: Command): void {
  const run = flags
    .withOverrides(program.command("run"))
    .option("--seed <number>", "override the simulation's seed", flags.parseCount)
    .option(
      "--values <file>",
      "the autoscaler's Helm values, release or manifests, or A,B to layer",
      flags.collect,
    )
    .description("run a scenario in a throwaway lab, or in the cluster that --kubeconfig names");
  flags
    .withClient(flags.withInstalledProvider(flags.withComponentArgs(flags.withPrograms(run), ["autoscaler"])))
    .argument("<scenario>", "the scenario file")
    .option(
      "--out <dir>",
      "where to write events.jsonl, result.json, junit.xml and report.html (default: results/SCENARIO)",
    )
    .option("--provider-metrics <url>", "with --kubeconfig, for a provider that runs outside the cluster")
    .option(
      "--autoscaler-metrics <url>",
      "with --kubeconfig, for an autoscaler that runs outside the cluster",
    )
    .addOption(flags.strictOption())
    .addOption(flags.noStrictOption())
    .action(lazy(() => import("./run.js"), "run"));

  const importing = program
    .command("import")
    .description("write groups, workloads and a scenario from a cluster's dump, or from a live cluster")
    .addOption(
      flags.fileOption(
        "kubectl's YAML or JSON, the autoscaler's /snapshotz, or its Helm values: a file, a directory, or - for stdin",
      ),
    )
    .option("--kubeconfig <file>", "a live cluster, which is only read")
    .option("--context <name>", "the kubeconfig context")
    .requiredOption("--out <dir>", "where to write scenario.yaml and the files that it names")
    .option(
      "--match <group=pool>",
      "say which pool, or LABEL=VALUE, a group of the autoscaler's is; may be repeated",
      flags.collect,
    )
    .option("--prices <file>", "a prices.csv with your prices")
    .option("--anonymise", "replace every name with a stand-in", false)
    .option("--force", "overwrite an earlier import", false)
    .addOption(flags.outputOption())
    .option("--prometheus <url|dir>", "add a time's load and nodes, from a server or its saved replies")
    .option("--timeout <duration>", "for each request to Prometheus (default: 2m)")
    .action(lazy(() => import("./import.js"), "importDump"));
  flags.withHistory(importing);

  flags
    .withHistory(
      program.command("queries").requiredOption("--prometheus <url>", "the server, as curl reaches it"),
    )
    .description("print a script that saves Prometheus's replies, for `import --prometheus DIR`")
    .action(lazy(() => import("./queries.js"), "queries"));

  program
    .command("report")
    .description("write a run's result files again from its events.jsonl")
    .argument("<dir>", "the run's directory")
    .action(lazy(() => import("./report.js"), "report"));

  flags
    .withInstalledProvider(
      program
        .command("explain")
        .description("say why a pod waited, a node stayed or a group was chosen: after a run, or now"),
    )
    .argument("[dir]", "a run's directory; leave it out for a live cluster")
    .argument(
      "[subject]",
      "deployment/NAME, pod/NAMESPACE/NAME, node/NAME or group/ID (default: all that is waiting or still there)",
    )
    .addOption(flags.fileOption("the provider's files, if it was started with -f"))
    .addOption(flags.outputOption())
    .action(lazy(() => import("./explain.js"), "explain"));

  program
    .command("compare")
    .description("show how two runs differ")
    .argument("<a>", "a run's directory or result.json")
    .argument("<b>", "another")
    .option("--out <dir>", "where to write compare.html", ".")
    .option(
      "--threshold <limit>",
      "exit with 3 if B is further from A than this, as in 'cost<=+5%'; repeatable",
      flags.collect,
    )
    .addOption(flags.outputOption())
    .addOption(flags.strictOption())
    .addOption(flags.noStrictOption())
    .action(lazy(() => import("./compare.js"), "compare"));
}

function createProgram(): Command {
  const program = new Command("kwok-grpc-provider")
    .description("A cloud of fake KWOK nodes for the Kubernetes cluster-autoscaler")
    .version(packageVersion())
    .exitOverride();
  addProviderCommands(program);
  addLabCommands(program);
  addPoolCommands(program);
  addScenarioCommands(program);
  addSweepCommands(program);
  addAdviceCommand(program);
  return program;
}

/** Runs one command, and sets the exit code. */
export async function runProgram(args: string[]): Promise<void> {
  try {
    await createProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else {
      process.stderr.write(`error: ${messageOf(error)}\n`);
      process.exitCode = error instanceof InputError ? 2 : 1;
    }
  }
}
