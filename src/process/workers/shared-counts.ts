import { readSync, writeSync } from "node:fs";

const CELL_BYTES = Float64Array.BYTES_PER_ELEMENT;

/** The shape of the file of counts, and this process's position in it. */
export interface CountsLayout<Name extends string> {
  readonly names: readonly Name[];
  readonly rows: number;
  /** The row that this process writes. */
  readonly row: number;
}

/**
 * Counters that are summed over several processes, kept in an open file with a row for each process. The file stays in
 * the kernel's cache, so a read takes a microsecond, waits for no other process, and sees every earlier write.
 */
export class SharedCounts<Name extends string> {
  private readonly own = new Map<Name, number>();
  private readonly column: Float64Array;
  private readonly cell = new Float64Array(1);

  constructor(
    private readonly fd: number,
    private readonly layout: CountsLayout<Name>,
  ) {
    this.column = new Float64Array(layout.rows);
  }

  /** This process's share. */
  get(name: Name): number {
    return this.own.get(name) ?? 0;
  }

  set(name: Name, value: number): void {
    if (value === this.get(name)) return;
    this.write(name, this.layout.row, value);
    this.own.set(name, value);
  }

  total(name: Name): number {
    return this.read(name).reduce((sum, value) => sum + value, 0);
  }

  others(name: Name): number {
    return this.total(name) - this.get(name);
  }

  /**
   * Adds one to this process's share, unless the total would exceed `limit`. If two processes race for the last unit
   * and see each other's write, both undo it and try again, so exactly one succeeds.
   */
  take(name: Name, limit: number): boolean {
    const before = this.get(name);
    while (this.total(name) < limit) {
      this.set(name, before + 1);
      if (this.total(name) <= limit) return true;
      this.set(name, before);
    }
    return false;
  }

  /** Zeroes the row of a process that has ended. The `kept` counts are first added to this process's share. */
  clear(row: number, kept: readonly Name[] = []): void {
    for (const name of this.layout.names) {
      if (kept.includes(name)) this.set(name, this.get(name) + (this.read(name)[row] as number));
      this.write(name, row, 0);
    }
  }

  private read(name: Name): Float64Array {
    readSync(this.fd, this.column, 0, this.column.byteLength, this.offset(name, 0));
    return this.column;
  }

  private write(name: Name, row: number, value: number): void {
    this.cell[0] = value;
    writeSync(this.fd, this.cell, 0, CELL_BYTES, this.offset(name, row));
  }

  private offset(name: Name, row: number): number {
    return (this.layout.names.indexOf(name) * this.layout.rows + row) * CELL_BYTES;
  }
}
