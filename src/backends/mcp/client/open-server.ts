import { mkdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { didYouMean } from "../../../errors/index.js";
import { makeOwnFolder } from "../../../files/index.js";
import type { ToolSpec } from "../../backend.js";
import { type FillOptions, fillText, fillValues, type Placeholders, placeholdersIn } from "../../placeholders.js";
import { hasSnapshot, SESSIONLESS_REVISION, type ServerConfig, setupCalls, snapshotCalls } from "../server-config.js";
import { type ConnectOptions, connectHttp, connectStdio, type McpConnection } from "./connection.js";

/** One episode's hold on a server. */
export interface ReachedServer {
  readonly connection: McpConnection;
  /** Only a child has one. */
  readonly scratch: string | undefined;
  /** Never rejects. */
  release(): Promise<void>;
}

export interface ServerSite extends Pick<FillOptions, "onVariable"> {
  /** The scenario's folder. */
  readonly folder: string;
  readonly placeholders: Placeholders;
}

export function reachServer(config: ServerConfig, site: ServerSite, options: ConnectOptions): Promise<ReachedServer> {
  return config.command
    ? startChild(config.command.map(String), config, site, options)
    : reachUrl(config, site, options);
}

async function reachUrl(config: ServerConfig, site: ServerSite, options: ConnectOptions): Promise<ReachedServer> {
  const fill = (text: string): string => fillText(text, site.placeholders, { ...site, braces: true });
  const written = [config.url ?? "", ...Object.values(config.headers ?? {})];
  // An address that comes from a variable may hold $episode too.
  const fillAddress = (text: string): string => fill(text).replace(/\$episode\b/g, site.placeholders.episode ?? "");
  const url = fillAddress(config.url ?? "");
  if (!URL.canParse(url) || !/^https?:/i.test(url)) throw new Error(`${config.url} is not an http or https address.`);
  const keptApart = written.some((text) => [text, fill(text)].flatMap(placeholdersIn).some((name) => name !== "now"));
  const connection = await connectHttp({ url, headers: fillValues(config.headers, fillAddress) }, options);
  if (connection.revision === SESSIONLESS_REVISION && hasSnapshot(config) && !keptApart && !config.exclusive) {
    await connection.close();
    throw new Error(
      `it speaks MCP ${SESSIONLESS_REVISION}, which has no sessions, so episodes would share its state. ` +
        "Put $episode in its `url` or `headers`, and have the server keep a state for each value. " +
        "Or write `exclusive: true`, which plays its episodes one at a time.",
    );
  }
  return { connection, scratch: undefined, release: connection.close };
}

async function startChild(
  words: readonly string[],
  config: ServerConfig,
  site: ServerSite,
  options: ConnectOptions,
): Promise<ReachedServer> {
  const root = await makeOwnFolder("episode");
  try {
    const scratch = join(root.path, "scratch");
    const temporary = join(root.path, "tmp");
    await Promise.all([mkdir(scratch), mkdir(temporary)]);
    const fill = (word: string): string => fillText(word, { ...site.placeholders, scratch }, site);
    const cwd = resolve(site.folder, fill(config.cwd ?? "."));
    // Node would report it as a program that is missing.
    if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) throw new Error(`its cwd ${cwd} is not a folder.`);
    const env = { TMPDIR: temporary, TEMP: temporary, ...fillValues(config.env, fill) };
    const connection = await connectStdio({ command: words.map(fill), cwd, env, temporaryFolder: root.path }, options);
    return { connection, scratch, release: () => connection.close().then(root.remove) };
  } catch (error) {
    await root.remove();
    throw error;
  }
}

/** Those of a server's tools that the agent may see and call. */
export function agentTools(listed: readonly ToolSpec[], config: ServerConfig): ToolSpec[] {
  const names = listed.map((tool) => tool.name);
  for (const key of ["hide", "only"] as const) {
    // A misspelt name under `hide` would leave the real tool in the agent's reach.
    const unknown = config[key]?.find((tool) => !names.includes(tool));
    if (unknown) throw new Error(`\`${key}\` names "${unknown}", which it does not list.${didYouMean(unknown, names)}`);
  }
  const trusted = [...setupCalls(config), ...snapshotCalls(config)].filter((call) => !call.visible);
  const hidden = new Set([...(config.hide ?? []), ...trusted.map((call) => call.tool)]);
  return listed.filter(({ name }) => !hidden.has(name) && (config.only?.includes(name) ?? true));
}
