// Compiles each file of src/ to a file in dist/. `tsc` then checks the types and adds the declarations.
//
// The source imports another folder through its index.ts. Rolldown points each such import at the file that defines
// the name. Without that, every command would load nearly the whole project, and take about 400 ms longer to start.
import { readdirSync } from "node:fs";
import { isAbsolute } from "node:path";
import { build } from "rolldown";

const sources = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => `src/${file.replaceAll("\\", "/")}`)
  .filter((file) => file.endsWith(".ts") && !file.startsWith("src/web/browser/"));

await build({
  input: sources,
  platform: "node",
  external: (name) => !name.startsWith(".") && !isAbsolute(name),
  // No file is imported only for what it does when it loads, so an import that names nothing in use can go.
  treeshake: { moduleSideEffects: false },
  output: { dir: "dist", cleanDir: true, preserveModules: true, preserveModulesRoot: "src", keepNames: true },
});
