import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { scratch } from "./cli.js";

// `npm ci` has filled npm's cache, so nothing here needs the network.
const offline = { npm_config_offline: "true", npm_config_audit: "false" };

async function copyOfCheckout() {
  const file = scratch();
  const { stdout } = await execa("git", ["ls-files", "--cached", "--others", "--exclude-standard"]);
  for (const path of stdout.split("\n").filter(existsSync)) cpSync(path, file(path));
  return file;
}

/** A project outside the checkout that has the package installed. */
export async function installPackage(form) {
  const source = await copyOfCheckout();
  let spec = `git+file://${source()}`;
  const options = { cwd: source(), env: offline };
  if (form === "tarball") {
    await execa("npm", ["ci", "--ignore-scripts"], options);
    spec = source((await execa("npm", ["pack", "--silent"], options)).stdout.split("\n").at(-1));
  } else {
    const who = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";
    await execa("sh", ["-c", `git init -q && git add -A && git ${who} commit -qm test`], options);
  }
  const project = scratch({ "package.json": '{"type": "module"}' });
  // Our lock file pins the dependencies to the versions that are in the cache.
  const lock = JSON.parse(readFileSync("package-lock.json", "utf8"));
  writeFileSync(
    project("package-lock.json"),
    JSON.stringify({ ...lock, packages: { ...lock.packages, "": {} } }),
  );
  await execa("npm", ["install", spec], { cwd: project(), env: offline });
  return { project, command: project("node_modules/.bin/kwok-grpc-provider") };
}

/** Carries out the Dockerfile's steps for one target in directories, as no engine may be at hand. */
export async function buildWithoutEngine(target, outerEnv = {}) {
  const context = await copyOfCheckout();
  const stages = readFileSync("Dockerfile", "utf8")
    .replaceAll("\\\n", "")
    .split(/^FROM /m)
    .slice(1);
  const built = new Map();
  async function build(name) {
    if (built.has(name)) return built.get(name);
    const text = stages.find((stage) => stage.split("\n")[0].endsWith(` AS ${name}`)) ?? "";
    const stage = {
      root: scratch(),
      env: { ...offline, ...outerEnv },
      entryPoint: [] as string[],
      directory: "",
    };
    const local = (words) => words.replace(/(?<![\w.])\/(app|var|data|usr)\b/g, stage.root("$1"));
    mkdirSync(stage.root("usr/local/bin"), { recursive: true });
    for (const [, instruction, rest] of text.matchAll(/^([A-Z]+) (.*)$/gm)) {
      if (instruction === "WORKDIR") await execa("mkdir", ["-p", (stage.directory = local(rest))]);
      if (instruction === "ENV")
        Object.assign(
          stage.env,
          Object.fromEntries(
            local(rest)
              .split(/ +/)
              .map((pair) => pair.split("=")),
          ),
        );
      if (instruction === "ARG") Object.assign(stage.env, Object.fromEntries([rest.split("=")]));
      if (instruction === "RUN")
        await execa("sh", ["-c", local(rest)], { cwd: stage.directory, env: stage.env });
      if (instruction === "ENTRYPOINT") stage.entryPoint = JSON.parse(local(rest));
      if (instruction !== "COPY") continue;
      const words = rest.split(" ");
      const from = words[0].startsWith("--from=") ? (await build(words.shift()?.slice(7))).root() : context();
      const to = words.pop() ?? "";
      for (const source of words)
        cpSync(join(from, source), join(stage.directory, to === "./" ? source.replace("/app/", "") : to), {
          recursive: true,
        });
    }
    built.set(name, stage);
    return stage;
  }
  return build(target);
}
