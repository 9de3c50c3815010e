import { z } from "zod";
import type { Benchmark, SettingKind, SettingValues } from "./benchmark.js";

const text = z.string().min(1);

function schemaOf(kind: SettingKind): z.ZodType {
  if (typeof kind === "object") return z.enum(kind.oneOf);
  if (kind === "switch") return z.boolean();
  if (kind === "count") return z.int().min(1);
  return kind === "list" ? z.array(text).min(1) : text;
}

/** A benchmark's section of a config file. */
export function sectionSchema({ settings }: Benchmark): z.ZodType<SettingValues> {
  const shape = Object.entries(settings).map(([key, { kind }]) => [key, schemaOf(kind).optional()]);
  return z.strictObject(Object.fromEntries(shape)) as z.ZodType<SettingValues>;
}

/** The keys of a section whose values are paths. A program's bare name is looked up on PATH. */
export function pathKeys({ settings }: Benchmark, section: SettingValues = {}): string[] {
  return Object.entries(settings).flatMap(([key, { kind }]) =>
    kind === "path" || (kind === "program" && /[/\\]/.test(String(section[key]))) ? key : [],
  );
}
