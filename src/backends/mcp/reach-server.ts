import { randomUUID } from "node:crypto";
import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ConnectOptions, connectHttp, connectStdio, type McpConnection } from "./client/connection.js";
import { EPISODE_PLACEHOLDER, fillEnvironment, fillScratch } from "./placeholders.js";
import { SESSIONLESS_REVISION, type ServerConfig } from "./server-config.js";

/** One episode's hold on a server. */
export interface ReachedServer {
  readonly connection: McpConnection;
  readonly scratch: string | undefined;
  /** Never rejects. */
  release(): Promise<void>;
}

export function reachServer(config: ServerConfig, cwd: string, given: ConnectOptions): Promise<ReachedServer> {
  const options = { ...given, revision: config.protocol };
  return config.command ? startChild(config.command.map(String), config, cwd, options) : reachUrl(config, options);
}

async function reachUrl(config: ServerConfig, options: ConnectOptions): Promise<ReachedServer> {
  const episode = randomUUID();
  let keptApart = false;
  const fill = (text: string): string =>
    fillEnvironment(text).replace(EPISODE_PLACEHOLDER, () => {
      keptApart = true;
      return episode;
    });
  const url = fill(config.url ?? "");
  if (!URL.canParse(url) || !/^https?:/i.test(url)) throw new Error(`${config.url} is not an http or https address.`);
  const connection = await connectHttp({ url, headers: mapValues(config.headers, fill) }, options);
  if (connection.revision === SESSIONLESS_REVISION && config.snapshot !== false && !keptApart) {
    await connection.close();
    throw new Error(
      `it speaks MCP ${SESSIONLESS_REVISION}, which has no sessions, so episodes would share its state. ` +
        "Put $episode in its `url` or `headers`, and have the server keep a state for each value.",
    );
  }
  return { connection, scratch: undefined, release: connection.close };
}

async function startChild(
  words: readonly string[],
  config: ServerConfig,
  cwd: string,
  options: ConnectOptions,
): Promise<ReachedServer> {
  const root = await realpath(await mkdtemp(join(tmpdir(), "afterstate-episode-")));
  const remove = (): Promise<void> =>
    rm(root, { recursive: true, force: true, maxRetries: 3 }).catch(() => options.warn(`Could not remove ${root}`));
  try {
    const scratch = join(root, "scratch");
    const temporary = join(root, "tmp");
    await Promise.all([mkdir(scratch), mkdir(temporary)]);
    const fill = (word: string): string => fillScratch(word, scratch);
    const command = words.map(fill);
    const env = { TMPDIR: temporary, TEMP: temporary, ...mapValues(config.env, fill) };
    const connection = await connectStdio({ command, cwd, env, temporaryFolder: root }, options);
    return { connection, scratch, release: () => connection.close().then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}

function mapValues(record: object | undefined, fill: (text: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(record ?? {}).map(([name, value]) => [name, fill(String(value))]));
}
