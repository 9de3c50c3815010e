import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ConnectOptions, connectHttp, connectStdio, type McpConnection } from "./connection.js";
import { fillEnvironment, fillScratch } from "./placeholders.js";
import type { ServerConfig } from "./server-config.js";

/** One episode's hold on a server. */
export interface ReachedServer {
  readonly connection: McpConnection;
  readonly scratch: string | undefined;
  /** Never rejects. */
  release(): Promise<void>;
}

export async function reachServer(config: ServerConfig, cwd: string, options: ConnectOptions): Promise<ReachedServer> {
  if (config.command === undefined) {
    const url = fillEnvironment(config.url ?? "");
    if (!URL.canParse(url) || !/^https?:/i.test(url)) throw new Error(`${config.url} is not an http or https address.`);
    const connection = await connectHttp({ url, headers: mapValues(config.headers, fillEnvironment) }, options);
    return { connection, scratch: undefined, release: connection.close };
  }

  const root = await realpath(await mkdtemp(join(tmpdir(), "afterstate-episode-")));
  const remove = (): Promise<void> =>
    rm(root, { recursive: true, force: true, maxRetries: 3 }).catch(() => options.warn(`Could not remove ${root}`));
  try {
    const scratch = join(root, "scratch");
    const temporary = join(root, "tmp");
    await Promise.all([mkdir(scratch), mkdir(temporary)]);
    const fill = (word: string): string => fillScratch(word, scratch);
    const command = config.command.map(String).map(fill);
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
