import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { packagePath } from "../../src/package/index.js";
import { freePorts, launch } from "../cluster/processes.js";
import { scratchFolder } from "../scratch.js";
import { evaluatesAndAuthors, servesEverything, succeeds } from "./installed.js";

const linesIn = (path: string) =>
  readFileSync(packagePath(path), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));

/** What .dockerignore lets through. */
function context(): string {
  const dir = scratchFolder();
  for (const line of linesIn(".dockerignore").filter((each) => each.startsWith("!"))) {
    const path = line.slice(1);
    if (existsSync(packagePath(path))) cpSync(packagePath(path), join(dir, path), { recursive: true });
  }
  return dir;
}

/** Follows the Dockerfile with a folder for each stage, and this machine's Node in place of the base image. */
async function build() {
  const roots = { context: context() };
  const image = { root: "", workdir: "", env: {}, settings: {} as Record<string, string> };
  for (const line of linesIn("Dockerfile")) {
    const [instruction, ...words] = line.split(" ");
    if (instruction === "FROM") roots[words[2] ?? "final"] = image.root = scratchFolder();
    else if (instruction === "WORKDIR") {
      image.workdir = join(image.root, words[0]);
      mkdirSync(image.workdir);
    } else if (instruction === "ENV")
      Object.assign(image.env, Object.fromEntries(words.map((word) => word.split("="))));
    else if (instruction === "RUN") {
      const env = { ...process.env, NODE_ENV: undefined, npm_config_prefer_offline: "true" };
      await succeeds(launch("sh", ["-c", words.join(" ")], env, { cwd: image.workdir }));
    } else if (instruction === "COPY") {
      const stage = /^--from=(\w+)/.exec(words[0])?.[1];
      expect(words.at(-1)).toBe("./");
      for (const source of words.slice(stage ? 1 : 0, -1)) {
        const from = join(roots[stage ?? "context"], source);
        execFileSync("cp", ["-a", stage || basename(source) === "." ? `${from}/.` : from, image.workdir]);
      }
    } else image.settings[instruction] = words.join(" ");
  }
  return image;
}

it("runs the Dockerfile's steps, then its commands as an unprivileged user on a read-only tree", async () => {
  const { root, workdir, env, settings } = await build();
  execFileSync("chmod", ["-R", "a+rX,a-w", root]);
  onTestFinished(() => void execFileSync("chmod", ["-R", "u+w", root]));
  const tmp = scratchFolder();
  chmodSync(tmp, 0o777);
  const [uid, gid] = settings.USER.split(":").map(Number);
  expect(uid).toBeGreaterThan(0);
  const user = process.getuid() === 0 ? { uid, gid } : {};
  const [port] = await freePorts(1);
  // To the server, this spelling of 127.0.0.1 is as much another address as the image's 0.0.0.0.
  const variables = { ...env, AFTERSTATE_HOST: "127.1", AFTERSTATE_PORT: `${port}`, HOME: tmp, TMPDIR: tmp };
  const exec = ([program, ...args]: string[]) => launch(program, args, variables, { cwd: workdir, ...user });
  const entrypoint = JSON.parse(settings.ENTRYPOINT).map((word) => word.replace(/^\/app\//, `${workdir}/`));
  const healthCheck = JSON.parse(settings.HEALTHCHECK.replace(/^.*? CMD /, ""));

  expect(await exec(["touch", "written"]).ended).toBe(1);
  expect(await exec(healthCheck).ended).toBe(1);
  const server = exec([...entrypoint, ...JSON.parse(settings.CMD)]);
  await server.says(/is serving/);
  await succeeds(exec(healthCheck));
  await servesEverything(`http://127.0.0.1:${port}`);
  expect(await server.stop("SIGTERM")).toBe(0);
  await evaluatesAndAuthors((args) => exec([...entrypoint, ...args]), tmp);
  // A worker loads the queue's packages before it finds that nothing listens.
  const worker = exec([...entrypoint, "worker", "travel", "--queue", `redis://127.0.0.1:${port}`]);
  await worker.says(/Can't use the queue/);
  expect(existsSync(join(workdir, "node_modules", "typescript"))).toBe(false);
}, 900_000);
