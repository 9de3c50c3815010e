import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../src/package/package-info.js";
import { launch } from "../cluster/processes.js";
import { scratchFolder } from "../scratch.js";
import { evaluatesAndAuthors, servesEverything, succeeds } from "./installed.js";

const run = (cwd: string, program: string, ...args: string[]) => launch(program, args, process.env, { cwd });

/** The working tree as git sees it, so with nothing built. */
function checkout(): string {
  const copy = scratchFolder();
  const listing = execFileSync("git", ["ls-files", "-z", "-co", "--exclude-standard"], { cwd: packagePath() });
  for (const path of String(listing).split("\0")) {
    if (path && existsSync(packagePath(path))) cpSync(packagePath(path), join(copy, path));
  }
  return copy;
}

const SOURCES = {
  async "npm pack"() {
    const copy = checkout();
    symlinkSync(packagePath("node_modules"), join(copy, "node_modules"));
    // The git URL and the image each try the build. This packs the one that the tests run.
    cpSync(packagePath("dist"), join(copy, "dist"), { recursive: true });
    await succeeds(run(copy, "npm", "pack", "--silent"));
    return join(
      copy,
      readdirSync(copy).find((name) => name.endsWith(".tgz")),
    );
  },
  async "a git URL"() {
    const copy = checkout();
    const author = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    for (const args of [["init"], ["add", "-A"], [...author, "commit", "-m", "Test"]]) {
      await succeeds(run(copy, "git", ...args));
    }
    return `git+file://${copy}`;
  },
};

it.each(Object.keys(SOURCES))(
  "works when installed in an empty folder from %s",
  async (source) => {
    const dir = scratchFolder();
    writeFileSync(join(dir, "package.json"), "{}");
    await succeeds(run(dir, "npm", "install", "--prefer-offline", "--no-audit", await SOURCES[source]()));
    expect(existsSync(join(dir, "node_modules", "typescript"))).toBe(false);
    const afterstate = (args: string[]) => launch(join(dir, "node_modules/.bin/afterstate"), args, {}, { cwd: dir });

    const server = afterstate(["serve", "--port", "0"]);
    await servesEverything((await server.says(/serving at (\S+)/))[1]);
    expect(await server.stop("SIGTERM")).toBe(0);
    await evaluatesAndAuthors(afterstate, dir);
  },
  900_000,
);
