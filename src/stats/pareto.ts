export interface CostPoint {
  readonly cost: number;
  readonly success: number;
}

/** The points that no other beats in one respect while matching in the other, the cheapest first. */
export function paretoFront<T extends CostPoint>(points: readonly T[]): T[] {
  const beats = (a: T, b: T): boolean =>
    a.cost <= b.cost && a.success >= b.success && (a.cost < b.cost || a.success > b.success);
  return points.filter((point) => !points.some((other) => beats(other, point))).sort((a, b) => a.cost - b.cost);
}
