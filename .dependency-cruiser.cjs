/** Top to bottom. A folder imports from its own line or a later one, never from an earlier one. */
const LAYERS = [
  ["cli", "library"],
  ["server", "web", "benchmarks"],
  ["eval", "authoring", "check", "report", "runs"],
  ["client"],
  ["protocol"],
  ["episode"],
  ["scenario", "backends", "stores", "models", "actors"],
  ["files", "package", "process"],
  ["world", "events", "values", "grading", "stats"],
  ["errors"],
];

const folders = (names) => `^src/(${names.join("|")})/`;

module.exports = {
  forbidden: [
    ...LAYERS.slice(1).map((layer, index) => ({
      name: `${layer[0]}-imports-downwards`,
      severity: "error",
      from: { path: folders(layer) },
      to: { path: folders(LAYERS.slice(0, index + 1).flat()) },
    })),
    {
      name: "every-folder-has-a-layer",
      severity: "error",
      from: {},
      to: { path: "^src/[^/]+/", pathNot: folders(LAYERS.flat()) },
    },
    {
      // Two exceptions keep code small: `import()` names the one file to load later, and the browser's pages take
      // single files, since an index may lead to Node's own modules.
      name: "a-folder-is-entered-through-its-index",
      severity: "error",
      from: { path: "^src/([^/]+)/", pathNot: "^src/web/browser/" },
      to: { path: "^src/", pathNot: ["^src/$1/", "/index\\.ts$"], dynamic: false },
    },
    {
      name: "only-the-cli-and-the-entry-import-benchmarks",
      severity: "error",
      from: { path: "^src/", pathNot: "^src/(cli/|benchmarks/|index\\.ts$)" },
      to: { path: "^src/benchmarks/" },
    },
    {
      name: "benchmarks-share-nothing-but-the-core",
      severity: "error",
      from: { path: "^src/benchmarks/([^/]+)/" },
      to: { path: "^src/benchmarks/[^/]+/", pathNot: "^src/benchmarks/$1/" },
    },
    {
      name: "pure-layers-do-no-io",
      severity: "error",
      from: { path: folders(["world", "events", "values", "grading", "stats"]) },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "mcp-sdk-stays-in-its-adapters",
      severity: "error",
      from: { pathNot: "^src/(backends/mcp|server/agent)/" },
      to: { path: "@modelcontextprotocol/" },
    },
    {
      name: "scenarios-use-the-public-api",
      severity: "error",
      from: { path: "^scenarios/([^/]+)/" },
      to: { pathNot: ["^scenarios/$1/", "^afterstate(/kit)?$", "^dist/(scenario/kit/)?index\\."] },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules|^dist/" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
