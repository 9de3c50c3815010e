import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ADMIN_PASSWORD = "the-admins-0wn-password";

/** Debian keeps the server's programs off the PATH. */
function program(name: string): string {
  const [newest] = readdirSync("/usr/lib/postgresql").sort((a, b) => Number(b) - Number(a));
  return `/usr/lib/postgresql/${newest}/bin/${name}`;
}

/** A new PostgreSQL on loopback that asks for passwords. It refuses to run as root, so root starts it as nobody. */
export async function startPostgres(settings: readonly string[] = ["fsync=off"]) {
  const folder = mkdtempSync(join(tmpdir(), "afterstate-test-"));
  const account = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  const options = { ...account, cwd: folder, env: { LANG: "C.UTF-8" } };
  writeFileSync(join(folder, "password"), ADMIN_PASSWORD);
  chmodSync(join(folder, "password"), 0o644);
  if (account) chownSync(folder, account.uid, account.gid);
  execFileSync(
    program("initdb"),
    ["-D", "data", "-U", "admin", "-A", "scram-sha-256", "--pwfile=password", "--no-sync"],
    options,
  );

  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  // A zone other than UTC shows that the server's own never reaches a row.
  const all = [
    "listen_addresses=127.0.0.1",
    `port=${port}`,
    "unix_socket_directories=",
    "timezone=Asia/Kolkata",
    ...settings,
  ];
  const server = spawn(program("postgres"), ["-D", "data", ...all.flatMap((setting) => ["-c", setting])], options);
  const ended = once(server, "close");
  let log = "";
  await new Promise<void>((resolve, reject) => {
    server.stderr.on("data", (text) => {
      log = (log + text).slice(-4096);
      if (log.includes("ready to accept connections")) resolve();
    });
    ended.then(() => reject(new Error(`PostgreSQL ended: ${log}`)));
  });
  return {
    url: `postgres://admin:${ADMIN_PASSWORD}@127.0.0.1:${port}/postgres`,
    dump: (database: string, ...flags: string[]): string =>
      execFileSync(program("pg_dump"), [...flags, `postgres://admin:${ADMIN_PASSWORD}@127.0.0.1:${port}/${database}`], {
        encoding: "utf8",
      }),
    async stop(): Promise<void> {
      server.kill("SIGQUIT");
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
