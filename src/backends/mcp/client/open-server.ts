// Starts or connects to one of a scenario's MCP servers for one episode.
import { mkdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { makeTempFolder } from "../../../files/index.js";
import { type FillOptions, fillText, fillValues, type Placeholders, placeholdersIn } from "../../placeholders.js";
import { SESSIONLESS_REVISION } from "../constants.js";
import { hasSnapshot, type ServerConfig } from "../server-config.js";
import { type ConnectOptions, connectHttp, connectStdio, type McpConnection } from "./connection.js";

/** One episode's connection to a server. */
export interface OpenServer {
  readonly connection: McpConnection;
  /** The `$scratch` folder, which only a server with a `command` has. */
  readonly scratch: string | undefined;
  /** Never rejects. */
  release(): Promise<void>;
}

export interface ServerContext extends Pick<FillOptions, "onVariable"> {
  /** The scenario's folder. */
  readonly folder: string;
  readonly placeholders: Placeholders;
}

export function openServer(config: ServerConfig, context: ServerContext, options: ConnectOptions): Promise<OpenServer> {
  return config.command
    ? openAsChild(config.command.map(String), config, context, options)
    : openAtUrl(config, context, options);
}

async function openAtUrl(config: ServerConfig, context: ServerContext, options: ConnectOptions): Promise<OpenServer> {
  const fill = (text: string): string => fillText(text, context.placeholders, { ...context, braces: true });
  const written = [config.url ?? "", ...Object.values(config.headers ?? {})];
  // An address that comes from a variable may hold $episode too.
  const fillAddress = (text: string): string => fill(text).replace(/\$episode\b/g, context.placeholders.episode ?? "");
  const url = fillAddress(config.url ?? "");
  if (!URL.canParse(url) || !/^https?:/i.test(url)) throw new Error(`${config.url} is not an http or https address.`);
  const isolatesEpisodes = written.some((text) =>
    [text, fill(text)].flatMap(placeholdersIn).some((name) => name !== "now"),
  );
  const connection = await connectHttp({ url, headers: fillValues(config.headers, fillAddress) }, options);
  if (connection.revision === SESSIONLESS_REVISION && hasSnapshot(config) && !isolatesEpisodes && !config.exclusive) {
    await connection.close();
    throw new Error(
      `it speaks MCP ${SESSIONLESS_REVISION}, which has no sessions, so episodes would share its state. ` +
        "Put $episode in its `url` or `headers`, and have the server keep a state for each value. " +
        "Or write `exclusive: true`, which plays its episodes one at a time.",
    );
  }
  return { connection, scratch: undefined, release: connection.close };
}

async function openAsChild(
  words: readonly string[],
  config: ServerConfig,
  context: ServerContext,
  options: ConnectOptions,
): Promise<OpenServer> {
  const root = await makeTempFolder("episode");
  try {
    const scratch = join(root.path, "scratch");
    const temporary = join(root.path, "tmp");
    await Promise.all([mkdir(scratch), mkdir(temporary)]);
    const fill = (word: string): string => fillText(word, { ...context.placeholders, scratch }, context);
    const cwd = resolve(context.folder, fill(config.cwd ?? "."));
    // Node would report a missing cwd as a missing program.
    if (!(await stat(cwd).catch(() => undefined))?.isDirectory()) throw new Error(`its cwd ${cwd} is not a folder.`);
    const env = { TMPDIR: temporary, TEMP: temporary, ...fillValues(config.env, fill) };
    const connection = await connectStdio({ command: words.map(fill), cwd, env, temporaryFolder: root.path }, options);
    return { connection, scratch, release: () => connection.close().then(root.remove) };
  } catch (error) {
    await root.remove();
    throw error;
  }
}
