import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { contentHash, sha256 } from "../../../files/index.js";
import type { JsonObject } from "../../../world/index.js";
import type { ServerEntry } from "../bridge/server-launcher.js";
import type { ThinkingBoxOptions } from "../options.js";
import type { ThinkingBoxInstallation } from "./installation.js";
import type { DataLayout } from "./layout.js";
import { RELEASE } from "./release.js";

/** The content hashes of the data folder and of the framework's package. */
export interface SourceHashes {
  readonly data: string;
  readonly framework: string;
}

export interface ProvenanceInput {
  readonly options: ThinkingBoxOptions;
  readonly layout: DataLayout;
  readonly installation: ThinkingBoxInstallation;
  readonly sources: SourceHashes;
  readonly uids: readonly string[];
  readonly servers: readonly ServerEntry[];
}

export function sourceHashesOf({ root, dataset }: DataLayout, { folder }: ThinkingBoxInstallation): SourceHashes {
  return {
    data: contentHash(root, [basename(dataset), "releases", "servers", "support"]),
    framework: contentHash(folder),
  };
}

/** The commit, if `folder` is a clone's root. An archive unpacked inside another repository must not get its commit. */
function commitOf(folder: string): string | null {
  if (!existsSync(join(folder, ".git"))) return null;
  try {
    return execFileSync("git", ["-C", folder, "rev-parse", "HEAD"], { encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return null;
  }
}

/** Hashes the installed server packages, since they are what runs and may differ from the copy in the data folder. */
function packageHashes(servers: readonly ServerEntry[]): Record<string, string> {
  const packages = servers.flatMap((server) => (server.type === "mcp-process" && server.package) || []);
  const folders = new Map(packages.flatMap(({ name, folder }) => (folder ? [[name, folder]] : [])));
  return Object.fromEntries([...folders].map(([name, folder]) => [name, contentHash(folder)]));
}

/** What a run records so that it can be repeated, with a notice for each difference from the published benchmark. */
export function provenanceOf({
  options,
  layout,
  installation,
  sources,
  uids,
  servers,
}: ProvenanceInput): JsonObject & { hash: string; release: string | null } {
  const listHash = sha256(uids.join("\n"));
  const packages = packageHashes(servers);
  const serversHash = layout.serversFile && contentHash(layout.serversFile);
  const search = options.typesenseUrl ? "typesense" : "embedded";
  const { serverPackage, tag } = RELEASE;
  const ownServers = relative(layout.root, layout.serversFile ?? "") === ["servers", "servers.yaml"].join(sep);
  const differences = [
    sources.data !== RELEASE.dataHash && `the data differs from ${tag}`,
    (packages[serverPackage.name] ?? serverPackage.hash) !== serverPackage.hash &&
      `the installed ${serverPackage.name} differs from the one in ${tag}`,
    options.servers !== undefined && !ownServers && "the servers are defined by another file",
    listHash !== RELEASE.listHash && `its ${uids.length} tasks are not the list of ${RELEASE.tasks}`,
    layout.agent !== RELEASE.agent && `the agent file is "${layout.agent}", not "${RELEASE.agent}"`,
    search === "embedded" && "policy search used the embedded ranking, not Typesense",
  ].filter((difference) => difference !== false);
  const { settings = {} } = options;
  return {
    hash: sha256(JSON.stringify([sources, packages, serversHash, listHash, layout.agent, search, settings])),
    canonical: differences.length === 0,
    release: sources.data === RELEASE.dataHash ? tag : null,
    notices: differences.map((difference) => `Not a canonical ThinkingBox-Bench run: ${difference}.`),
    data: { commit: commitOf(layout.root), sha256: sources.data },
    framework: {
      version: installation.versions.thinkingbox ?? null,
      commit: commitOf(dirname(installation.folder)),
      sha256: sources.framework,
      python: installation.python,
      fastmcp: installation.versions.fastmcp ?? null,
    },
    server_packages: packages,
    task_list: { tasks: uids.length, sha256: listHash },
    agent: layout.agent,
    search,
  };
}
