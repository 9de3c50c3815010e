import type { ComponentChildren } from "preact";
import { isProvisional, knownRate, knownRates, scoredShare } from "../../../../report/summary/ranking.js";
import { dollars, percent } from "../../../../report/text/numbers.js";
import { paretoFront } from "../../../../stats/cost.js";
import type { PageModel, Score } from "../../../page-data.js";
import { Panel } from "../../shared/layout.js";
import { colourOf, Marker, ModelName, seriesOf } from "../markers.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [360, 230, 42, 342, 10, 190];
const MAX_MARKERS = 6;

const y = (rate: number): number => BOTTOM - rate * (BOTTOM - TOP);
const xAtShare = (share: number): number => LEFT + 8 + share * (RIGHT - LEFT - 16);

interface PlotProps {
  readonly description: string;
  readonly axis: string;
  readonly ticks: readonly (readonly [x: number, text: string])[];
  readonly children: ComponentChildren;
}

/** A chart's frame, with rates from 0 to 100% on the y axis and the caller's ticks on the x axis. */
function Plot({ description, axis, ticks, children }: PlotProps) {
  return (
    <svg class="plot" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={description}>
      {[0, 0.25, 0.5, 0.75, 1].map((rate) => (
        <g key={rate}>
          <line class="rule" x1={LEFT} x2={RIGHT} y1={y(rate)} y2={y(rate)} />
          <text x={LEFT - 6} y={y(rate) + 4} text-anchor="end">{`${rate * 100}%`}</text>
        </g>
      ))}
      {ticks.map(([x, text]) => (
        <text key={text} x={x} y={BOTTOM + 17} text-anchor="middle">
          {text}
        </text>
      ))}
      <text x={(LEFT + RIGHT) / 2} y={HEIGHT - 4} text-anchor="middle">
        {axis}
      </text>
      {children}
    </svg>
  );
}

function Legend({ shown, models }: { shown: readonly PageModel[]; models: readonly PageModel[] }) {
  return (
    <p class="legend">
      {shown.map((model) => (
        <span key={model.label}>
          <ModelName model={model} models={models} />
          {isProvisional(model) && <small> so far, on {scoredShare(model)}</small>}
        </span>
      ))}
    </p>
  );
}

const provisionalSuffix = (score: Score): string => (isProvisional(score) ? " so far" : "");

const lineClass = (model: PageModel, series: number): string =>
  `${colourOf(series)}${isProvisional(model) ? " provisional" : ""}`;

export function LevelChart({ models }: { models: readonly PageModel[] }) {
  const lines = models
    .map((model) => ({
      model,
      series: seriesOf(model, models),
      points: model.levels.flatMap((score) => {
        const rate = knownRate(score);
        const text = `${percent(rate)}${provisionalSuffix(score)} at level ${score.name}`;
        return rate === null ? [] : [{ level: Number(score.name), rate, text, ...knownRates(score) }];
      }),
    }))
    .filter(({ points }) => points.length > 0);
  const levels = [...new Set(models.flatMap((model) => model.levels.map(({ name }) => Number(name))))];
  if (levels.length < 2 || lines.length === 0) return null;
  const [lowest, highest] = [Math.min(...levels), Math.max(...levels)];
  // Each model's points are shifted sideways a little, so that their intervals don't overlap.
  const x = (level: number, nth = (lines.length - 1) / 2): number =>
    xAtShare(0.04 + (0.92 * (level - lowest)) / (highest - lowest)) +
    (nth - (lines.length - 1) / 2) * Math.min(5, 24 / lines.length);
  const text = lines.map(({ model, points }) => `${model.label} ${points.map((point) => point.text).join(", ")}`);
  return (
    <Panel title="Pass rate against level" note="pass@1, with its 95% interval.">
      <Plot description={text.join("; ")} axis="level" ticks={levels.map((level) => [x(level), `${level}`])}>
        {lines.map(({ model, series, points }, nth) => (
          <g key={model.label} class={colourOf(series)}>
            <polyline
              class={lineClass(model, series)}
              points={points.map(({ level, rate }) => `${x(level, nth)},${y(rate)}`).join(" ")}
            />
            {points.map(({ level, rate, text: title, pass_at_1_interval: interval }) => (
              <g key={level}>
                {interval && <path class="whisker" d={`M${x(level, nth)} ${y(interval[0])}V${y(interval[1])}`} />}
                <Marker series={series} x={x(level, nth)} y={y(rate)} title={`${model.label}: ${title}`} />
              </g>
            ))}
          </g>
        ))}
      </Plot>
      <Legend shown={lines.map(({ model }) => model)} models={models} />
    </Panel>
  );
}

const CURVES = [
  ["pass_at_k", "pass@k", "At least one of k trials passes."],
  ["pass_all_k", "pass^k", "Every one of k trials passes."],
] as const;

export function Curves({ models }: { models: readonly PageModel[] }) {
  const drawn = models.filter((model) => knownRate(model) !== null);
  const highest = Math.max(...drawn.map(({ repetitions }) => repetitions));
  if (highest < 2) return null;
  const x = (k: number): number => xAtShare((k - 1) / (highest - 1));
  const step = Math.ceil(highest / (MAX_MARKERS - 1));
  const hasMarker = (k: number): boolean => k === 1 || k === highest || (k % step === 0 && highest - k >= step / 2);
  const ticks = Array.from({ length: highest }, (_, at) => at + 1).filter(hasMarker);
  return CURVES.map(([key, name, note]) => {
    const lines = drawn.map((model) => ({
      model,
      series: seriesOf(model, models),
      points: Object.entries(knownRates(model)[key]).flatMap(([k, rate]) =>
        rate === null ? [] : [{ k: Number(k), rate }],
      ),
    }));
    const text = lines.map(
      ({ model, points }) =>
        `${model.label} from ${percent(points[0]?.rate)} to ${percent(points.at(-1)?.rate)}${provisionalSuffix(model)}`,
    );
    return (
      <Panel key={key} title={name} note={note}>
        <Plot description={`${name} against k: ${text.join("; ")}`} axis="k" ticks={ticks.map((k) => [x(k), `${k}`])}>
          {lines.map(({ model, series, points }) => (
            <g key={model.label}>
              <polyline
                class={lineClass(model, series)}
                points={points.map(({ k, rate }) => `${x(k)},${y(rate)}`).join(" ")}
              />
              {points
                .filter(({ k }) => hasMarker(k))
                .map(({ k, rate }) => (
                  <Marker
                    key={k}
                    series={series}
                    x={x(k)}
                    y={y(rate)}
                    title={`${model.label}, k = ${k}: ${percent(rate)}`}
                  />
                ))}
            </g>
          ))}
        </Plot>
        <Legend shown={drawn} models={models} />
      </Panel>
    );
  });
}

/** The cost axis. It is logarithmic when the costs lie far apart and none is zero. */
function costScale(costs: readonly number[]): { x: (cost: number) => number; ticks: number[]; log: boolean } {
  const [least, most] = [Math.min(...costs), Math.max(...costs)];
  if (least > 0 && most / least >= 20) {
    const [from, to] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const ticks = Array.from({ length: to - from + 1 }, (_, at) => 10 ** (from + at));
    return { x: (cost) => xAtShare((Math.log10(cost) - from) / (to - from)), ticks, log: true };
  }
  const unit = 10 ** Math.floor(Math.log10(most / 4));
  const step = unit * ([1, 2, 5].find((times) => 4 * times * unit >= most) ?? 10);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
  return { x: (cost) => xAtShare(cost / (ticks.at(-1) ?? most)), ticks, log: false };
}

export function CostChart({ models }: { models: readonly PageModel[] }) {
  // Scripts are left out: one that knows the answers and costs nothing would be the whole Pareto front.
  const points = models.flatMap((model) => {
    const { kind, cost_usd, scored } = model;
    const success = knownRate(model);
    return kind === "scripted" || cost_usd === null || success === null
      ? []
      : [{ model, cost: cost_usd / scored, success }];
  });
  if (!points.some(({ cost }) => cost > 0)) return null;
  const { x, ticks, log } = costScale(points.map(({ cost }) => cost));
  const front = paretoFront(points);
  const text = ({ model, cost, success }: (typeof points)[number]) =>
    `${model.label}: ${percent(success)}${provisionalSuffix(model)} at ${dollars(cost)}`;
  const best = front.map(({ model }) => model.label).join(", ");
  const omissionNote =
    points.length < models.length ? " Scripts, and agents without a price or a score, are left out." : "";
  return (
    <Panel title="Cost against success" note="pass@1. The ringed agents are the Pareto front.">
      <Plot
        description={`${points.map(text).join("; ")}. On the Pareto front: ${best}`}
        axis={`cost of a scored trial${log ? ", log scale" : ""}`}
        ticks={ticks.map((cost) => [x(cost), dollars(cost)])}
      >
        <path
          class="front"
          d={front
            .map(({ cost, success }, at) => (at ? `H${x(cost)}V${y(success)}` : `M${x(cost)} ${y(success)}`))
            .join("")}
        />
        {points.map((point) => (
          <g key={point.model.label}>
            {front.includes(point) && <circle class="ring" cx={x(point.cost)} cy={y(point.success)} r="9" />}
            <Marker series={seriesOf(point.model, models)} x={x(point.cost)} y={y(point.success)} title={text(point)} />
          </g>
        ))}
      </Plot>
      <Legend shown={points.map(({ model }) => model)} models={models} />
      {omissionNote && <small>{omissionNote}</small>}
    </Panel>
  );
}
