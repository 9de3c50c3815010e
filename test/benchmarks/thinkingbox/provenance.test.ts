import { beforeEach, expect, it, vi } from "vitest";
import { type ProvenanceInput, provenanceOf } from "../../../src/benchmarks/thinkingbox/data/provenance.js";
import { RELEASE } from "../../../src/benchmarks/thinkingbox/data/release.js";
import { sha256 } from "../../../src/files/index.js";
import { DATA } from "./desk.js";

beforeEach(() => {
  vi.spyOn(RELEASE, "listHash", "get").mockReturnValue(sha256("a.py:one\na.py:two") as never);
});

const PUBLISHED: ProvenanceInput = {
  options: { data: DATA, typesenseUrl: "http://127.0.0.1:1" },
  layout: { root: DATA, dataset: DATA, agent: "think", serversFile: null, selection: { path: DATA, uids: null } },
  installation: { python: "3.12.0", versions: { thinkingbox: "0.1.0" }, folder: DATA, servers: {} },
  sources: { data: RELEASE.dataHash, framework: "f" },
  uids: ["a.py:one", "a.py:two"],
  servers: [],
};
const otherPackage = { name: RELEASE.serverPackage.name, folder: DATA };

it("is canonical with the pinned data, the full list and a real Typesense", () => {
  expect(provenanceOf(PUBLISHED)).toMatchObject({ canonical: true, notices: [], framework: { version: "0.1.0" } });
});

it.each<[string, Partial<ProvenanceInput>]>([
  ["the data differs", { sources: { data: "edited", framework: "f" } }],
  ["its 1 tasks are not the list", { uids: ["a.py:one"] }],
  ["embedded ranking", { options: { data: DATA } }],
  ['the agent file is "terse"', { layout: { ...PUBLISHED.layout, agent: "terse" } }],
  ["the installed", { servers: [{ type: "mcp-process", command: [], env: {}, cwd: null, package: otherPackage }] }],
])("is not canonical, and has another hash, when the notice is: %s", (notice, change) => {
  const provenance = provenanceOf({ ...PUBLISHED, ...change });
  expect(provenance).toMatchObject({ canonical: false, notices: [expect.stringContaining(notice)] });
  expect(provenance.hash).not.toBe(provenanceOf(PUBLISHED).hash);
});
