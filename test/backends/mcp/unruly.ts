import { setImmediate } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { ExternalBackends } from "../../../src/backends/external/backend.js";
import { serverConfigSchema } from "../../../src/backends/mcp/server-config.js";
import { WHOLE_ROW } from "../../../src/world/index.js";

export const folder = import.meta.dirname;
export const UNRULY = [process.execPath, "unruly-server.mjs"];
export const BACKEND_FAILURE = { name: "StageError", stage: "backend" };

/** Opens a backend that is closed when the test ends. Without a `url`, it is the unruly server. */
export async function open(config = {}, options = {}) {
  const warnings = [];
  const entry = { ...(!config.url && { command: UNRULY }), setup: "load_state", snapshot: "dump_state", ...config };
  const {
    state = { notes: [{ id: 1, body: "first" }] },
    specs = { notes: { ...WHOLE_ROW, key: ["id"] } },
    ...rest
  } = options;
  const servers = { desk: serverConfigSchema.parse(entry) };
  const backend = await new ExternalBackends({ folder, servers, stores: new Map(), specs }).open({
    now: "2026-01-01T00:00:00Z",
    rowsFor: () => ({ written: {}, removed: {}, all: () => state }),
    timeoutMs: 50_000,
    warn: (message) => warnings.push(message),
    ...rest,
  });
  onTestFinished(() => backend.close());
  const json = async (tool, args = {}) => JSON.parse((await backend.call(tool, args)).content);
  return { backend, warnings, json };
}

/** Runs `start` on a stopped clock, then lets the timeout pass: the outcome does not depend on the machine's speed. */
export async function afterTimeout(start, ready = async () => {}) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const outcome = start().catch((error) => error);
    await ready();
    // A call sets its timer only once its arguments have been checked.
    while (vi.getTimerCount() === 0) await setImmediate();
    vi.advanceTimersByTime(50_000);
    return await outcome;
  } finally {
    vi.useRealTimers();
  }
}
