import type { Benchmark } from "./benchmark.js";
import { tau2 } from "./tau2/index.js";
import { thinkingBox } from "./thinkingbox/index.js";

export type { Benchmark } from "./benchmark.js";

export const BENCHMARKS: readonly Benchmark[] = [thinkingBox, tau2];

export function benchmarkNamed(name: string): Benchmark | undefined {
  return BENCHMARKS.find((benchmark) => benchmark.name === name);
}
