import type { Benchmark } from "./benchmark.js";
import { thinkingBox } from "./thinkingbox/index.js";

export type { Benchmark } from "./benchmark.js";

export const BENCHMARKS: readonly Benchmark[] = [thinkingBox];

export function benchmarkNamed(name: string): Benchmark | undefined {
  return BENCHMARKS.find((benchmark) => benchmark.name === name);
}
