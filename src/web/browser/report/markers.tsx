import type { Interval } from "../../../stats/pass-rates.js";
import type { PageModel } from "../../page-data.js";

// Each model gets a shape as well as a colour. With 5 shapes and 6 colours, 30 models look different.
const SHAPES = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.6-3.6h7.2v7.2h-7.2z",
  "M0-4.8 4.6 3.6h-9.2z",
  "M0-5 5 0 0 5-5 0z",
  "M0 4.8 4.6-3.6h-9.2z",
];
const COLOURS = 6;

/**
 * The index that picks a model's shape and colour. It follows the order of labels, so it stays the same when the
 * ranking changes.
 */
export function seriesOf(model: PageModel, models: readonly PageModel[]): number {
  return models.filter(({ label }) => label < model.label).length;
}

export const colourOf = (series: number): string => `series-${series % COLOURS}`;

export function Marker({ series, x, y, title }: { series: number; x: number; y: number; title?: string }) {
  return (
    <path class={`marker ${colourOf(series)}`} d={SHAPES[series % SHAPES.length]} transform={`translate(${x} ${y})`}>
      {title && <title>{title}</title>}
    </path>
  );
}

export function ModelName({ model, models }: { model: PageModel; models: readonly PageModel[] }) {
  return (
    <span class="model">
      <svg viewBox="-6 -6 12 12" aria-hidden="true">
        <Marker series={seriesOf(model, models)} x={0} y={0} />
      </svg>
      {model.label}
    </span>
  );
}

interface RangeProps {
  readonly value: number | null;
  readonly interval?: Interval | null;
  /** From -1 to 1 about a line at zero, rather than a bar from 0 to 1. */
  readonly signed?: boolean;
}

/** Draws a figure and its interval. Screen readers skip it, since the numbers are printed beside it. */
export function RangeBar({ value, interval, signed }: RangeProps) {
  const x = (at: number): string => `${100 * (signed ? (at + 1) / 2 : at)}%`;
  return (
    <svg class="range" aria-hidden="true">
      <rect class="track" y="3" width="100%" height="8" rx="2" />
      {signed && <line class="zero" x1="50%" x2="50%" y1="-2" y2="16" />}
      {value !== null && !signed && <rect class="bar" y="3" width={x(value)} height="8" rx="2" />}
      {interval && <line x1={x(interval[0])} x2={x(interval[1])} y1="7" y2="7" />}
      {interval?.map((end, at) => (
        <line key={at} x1={x(end)} x2={x(end)} y1="2" y2="12" />
      ))}
      {value !== null && signed && <circle cx={x(value)} cy="7" r="4" />}
    </svg>
  );
}
