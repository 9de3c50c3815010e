import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../src/package/index.js";
import { launch } from "../cluster/processes.js";
import { scratchFolder } from "../scratch.js";
import { checkout, gitUrl, run } from "./checkout.js";
import { evaluatesAndAuthors, servesEverything, succeeds } from "./installed.js";

const SOURCES = {
  async "npm pack"() {
    const copy = checkout();
    symlinkSync(packagePath("node_modules"), join(copy, "node_modules"));
    await succeeds(run(copy, "npm", "pack", "--silent"));
    return join(
      copy,
      readdirSync(copy).find((name) => name.endsWith(".tgz")),
    );
  },
  "a git URL": gitUrl,
};

/** The declarations must not lead to types that only this checkout has, such as `@types/ws`. */
async function hasEveryDeclaration(dir: string) {
  writeFileSync(join(dir, "uses.mts"), 'export * from "afterstate";\nexport * as kit from "afterstate/kit";\n');
  const nodeTypes = ["--typeRoots", packagePath("node_modules/@types"), "--types", "node"];
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "es2023", "--listFiles", ...nodeTypes];
  const files = execFileSync(packagePath("node_modules/.bin/tsc"), [...flags, "uses.mts"], {
    cwd: dir,
    encoding: "utf8",
  });
  expect([...new Set(files.match(/(?<=node_modules\/@types\/)[^/]+/g))]).toEqual(["node"]);
}

it.each(Object.keys(SOURCES))(
  "works when installed in an empty folder from %s",
  async (source) => {
    const dir = scratchFolder();
    writeFileSync(join(dir, "package.json"), "{}");
    await succeeds(run(dir, "npm", "install", "--prefer-offline", "--no-audit", await SOURCES[source]()));
    expect(existsSync(join(dir, "node_modules", "typescript"))).toBe(false);
    expect(existsSync(join(dir, "node_modules/afterstate/docs/concepts.md"))).toBe(true);
    await hasEveryDeclaration(dir);
    const afterstate = (args: string[]) => launch(join(dir, "node_modules/.bin/afterstate"), args, {}, { cwd: dir });

    const server = afterstate(["serve", "--port", "0"]);
    await servesEverything((await server.says(/serving at (\S+)/))[1]);
    expect(await server.stop("SIGTERM")).toBe(0);
    await evaluatesAndAuthors(afterstate, dir);
  },
  900_000,
);
