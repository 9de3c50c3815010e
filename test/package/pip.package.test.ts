import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../src/package/index.js";
import { launch } from "../cluster/processes.js";
import { scratchFolder } from "../scratch.js";
import { checkout, gitUrl, run } from "./checkout.js";
import { evaluatesAndAuthors, servesEverything, succeeds } from "./installed.js";

const SCRIPT = packagePath("examples/trainers/first_episode.py");

/** A new environment with nothing in it. The main environment's pip installs into it. */
async function install(requirement: string, env = process.env) {
  const dir = scratchFolder();
  await succeeds(run(dir, "uv", "venv", "-q", "venv"));
  const bin = (name: string) => join(dir, "venv/bin", name);
  const mainPython = (await succeeds(run(dir, "python", "-c", "import sys; print(sys.executable)"))).trim();
  const pip = (...args: string[]) =>
    succeeds(launch(mainPython, ["-m", "pip", "--python", bin("python"), ...args], env, { cwd: dir }));
  await pip("install", "--no-compile", requirement);
  return { dir, bin, packages: (await pip("list", "--format=freeze")).trim().split("\n") };
}

const SOURCES = {
  async "a wheel, built from the source archive"() {
    const folder = join(checkout(), "clients/python");
    await succeeds(launch("uv", ["build", "-q"], { ...process.env, AFTERSTATE_BUILD_SERVER: "1" }, { cwd: folder }));
    const wheel = readdirSync(join(folder, "dist")).find((name) => name.endsWith("-py3-none-any.whl"));
    return join(folder, "dist", wheel);
  },
  "a git URL": async () => `${await gitUrl()}#subdirectory=clients/python`,
};

it.each(Object.keys(SOURCES))(
  "pip installs a server and few packages from %s",
  async (source) => {
    const { dir, bin, packages } = await install(await SOURCES[source]());
    expect(packages.length).toBeLessThanOrEqual(20);
    expect(await succeeds(launch(bin("python"), [SCRIPT], {}, { cwd: dir }))).toContain("Reward: 1.0");
    if (source === "a git URL") return;

    const afterstate = (args: string[]) => launch(bin("afterstate"), args, {}, { cwd: dir });
    const server = afterstate(["serve", "--port", "0"]);
    await servesEverything((await server.says(/serving at (\S+)/))[1]);
    expect(await server.stop("SIGTERM")).toBe(0);
    await evaluatesAndAuthors(afterstate, dir);
  },
  900_000,
);

it("a checkout installed without npm gives the client, and says why it has no server", async () => {
  const tools = scratchFolder();
  symlinkSync("/bin/sh", join(tools, "sh"));
  const { dir, bin } = await install(join(checkout(), "clients/python"), { ...process.env, PATH: tools });
  await succeeds(run(dir, bin("python"), "-c", "from afterstate import Chat, ToolClient, environment_factory"));
  const command = run(dir, bin("afterstate"), "serve");
  expect(await command.ended).toBe(2);
  expect(command.stderr).toContain("without its server, because npm was not on the PATH");
}, 300_000);
