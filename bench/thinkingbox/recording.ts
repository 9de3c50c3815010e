import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { JsonObject } from "../../src/world/index.js";
import { startOriginal } from "./original.js";

export interface Call {
  readonly name: string;
  readonly arguments: JsonObject;
}

/** What the original showed and answered on one task. Each variant in `plays` makes a prefix of `calls`. */
export interface Recording {
  readonly uid: string;
  readonly reset: JsonObject;
  readonly calls: readonly Call[];
  readonly results: readonly string[];
  readonly plays: Record<"idle" | "cut" | "golden" | "altered", { length: number; verdict: string }>;
}

/** The original takes seconds a task, so its recordings are cached in `file` and only the missing ones are played. */
export async function recordingsOf(uids: readonly string[], file: string): Promise<Recording[]> {
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  const recordings: Recording[] = lines.map((line) => JSON.parse(line));
  const missing = uids.filter((uid) => !recordings.some((recording) => recording.uid === uid));
  if (missing.length > 0) {
    const original = await startOriginal();
    for await (const recording of original.play<Recording>("record", missing)) {
      appendFileSync(file, `${JSON.stringify(recording)}\n`);
      recordings.push(recording);
    }
    await original.close();
  }
  return recordings.filter(({ uid }) => uids.includes(uid));
}
