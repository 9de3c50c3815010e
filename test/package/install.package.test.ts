import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { packagePath } from "../../src/package/package-info.js";
import { launch } from "../cluster/processes.js";
import { scratchFolder } from "../scratch.js";
import { checkout, gitUrl, run } from "./checkout.js";
import { evaluatesAndAuthors, servesEverything, succeeds } from "./installed.js";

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
  "a git URL": gitUrl,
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
