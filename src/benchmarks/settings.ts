import { z } from "zod";
import type { JsonObject } from "../world/index.js";
import type { Benchmark, SettingKind, SettingValues } from "./benchmark.js";

const text = z.string().min(1);

function schemaOf(kind: SettingKind): z.ZodType {
  if (typeof kind === "object") return z.enum(kind.oneOf);
  if (kind === "switch") return z.boolean();
  if (kind === "count") return z.int().min(1);
  return kind === "list" ? z.array(text).min(1) : text;
}

/** The schema of a benchmark's section of a config file. */
export function sectionSchema({ settings }: Benchmark): z.ZodType<SettingValues> {
  const shape = Object.entries(settings).map(([key, { kind }]) => [key, schemaOf(kind).optional()]);
  return z.strictObject(Object.fromEntries(shape)) as z.ZodType<SettingValues>;
}

/** The settings that a run's provenance records. They are validated, since a run may come from anywhere. */
export function recordedSettings(benchmark: Benchmark, provenance: JsonObject): SettingValues {
  const recorded = Object.entries(benchmark.settings).flatMap(([key, { recorded }]) =>
    recorded ? [[key, provenance[key]]] : [],
  );
  return sectionSchema(benchmark).safeParse(Object.fromEntries(recorded)).data ?? {};
}

/** The keys of a section whose values are paths. A program's bare name is not one, since it is looked up on PATH. */
export function pathKeys({ settings }: Benchmark, section: SettingValues = {}): string[] {
  return Object.entries(settings).flatMap(([key, { kind }]) =>
    kind === "path" || (kind === "program" && /[/\\]/.test(String(section[key]))) ? key : [],
  );
}
