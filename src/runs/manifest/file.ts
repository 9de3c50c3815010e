import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode, InputError, schemaProblemSummary } from "../../errors/index.js";
import { jsonFileText, replaceFile, tryParseJson } from "../../files/index.js";
import { deeperThan, isJsonObject, parseWithRounding } from "../../world/index.js";
import { FORMAT_VERSION, MANIFEST_FILE, MAX_SAVED_DEPTH, readError, writeError } from "../run-files.js";
import { type Manifest, manifestSchema } from "./manifest.js";

function readText(dir: string, file: string): string {
  try {
    if (!statSync(file).isFile()) throw new InputError("bad_run", "is not a file.", { file });
    return readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  } catch (error) {
    if (errorCode(error) !== "ENOENT" && errorCode(error) !== "ENOTDIR") throw readError(error, file);
    const problem = existsSync(dir) ? `is not a run: give the folder that holds ${MANIFEST_FILE}.` : "no such folder.";
    throw new InputError("not_a_run", problem, { file: dir });
  }
}

function checkManifest(value: unknown, file: string): Manifest {
  if (isJsonObject(value) && typeof value.format_version === "number" && value.format_version > FORMAT_VERSION) {
    const problem = `this run has format version ${value.format_version}, and this afterstate reads up to ${FORMAT_VERSION}. Upgrade afterstate.`;
    throw new InputError("newer_format", problem, { file });
  }
  const invalid = (why: string) => new InputError("bad_run", `is not a valid manifest (${why}).`, { file });
  if (deeperThan(value, MAX_SAVED_DEPTH)) throw invalid("it nests too deeply");
  const parsed = parseWithRounding(manifestSchema, value);
  if (!parsed.success) throw invalid(schemaProblemSummary(manifestSchema, value));
  return parsed.data;
}

export function readManifest(dir: string): Manifest {
  const file = join(dir, MANIFEST_FILE);
  const value = tryParseJson(readText(dir, file));
  if (value === undefined) throw new InputError("bad_run", "is damaged: it is not JSON.", { file });
  return checkManifest(value, file);
}

export function writeManifest(dir: string, manifest: Manifest): void {
  const file = join(dir, MANIFEST_FILE);
  checkManifest(manifest, file);
  try {
    replaceFile(file, jsonFileText(manifest), `${file}.new`);
  } catch (error) {
    throw writeError(error, file);
  }
}
