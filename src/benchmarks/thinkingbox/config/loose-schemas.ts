// Schemas for the values of a ThinkingBox config. The framework reads YAML 1.1 and validates loosely, so `yes` is true
// and "600" is a number.
import { homedir } from "node:os";
import { z } from "zod";

export const flag = z.union([z.boolean(), z.stringbool()]);
export const number = z.union([
  z.number(),
  z
    .string()
    .trim()
    .regex(/^-?[\d_.]+(e[+-]?\d+)?$/i)
    .transform((text) => Number(text.replaceAll("_", "")))
    .pipe(z.number()),
]);
export const text = z.union([z.string().min(1), z.number().transform(String)]);
export const path = z
  .string()
  .min(1)
  .transform((given) => given.replace(/^~(?=$|[/\\])/, homedir));
export const judgeType = z.enum(["legacy", "motivation"]);
