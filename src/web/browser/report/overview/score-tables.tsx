import { isProvisional, knownRate, knownRates, scoredShare } from "../../../../report/summary/ranking.js";
import { dollars, formatCount, NO_FIGURE, percent, range, wholeNumber } from "../../../../report/text/numbers.js";
import { PROBLEMS } from "../../../cells.js";
import type { PageModel, Score } from "../../../page-data.js";
import { Panel } from "../../shared/layout.js";
import { Table } from "../../shared/table.js";
import { ModelName, RangeBar } from "../markers.js";
import { link } from "../route.js";

interface Models {
  readonly models: readonly PageModel[];
}

function Rate({ score }: { score: Score }) {
  return (
    <>
      <strong>{percent(knownRate(score))}</strong>
      {isProvisional(score) && <small class="so-far"> so far</small>}
    </>
  );
}

const intervalOf = (score: Score) => knownRates(score).pass_at_1_interval;

export function Ranking({ models }: Models) {
  const ks = new Set(models.map(({ repetitions }) => repetitions));
  const k = ks.size === 1 ? [...ks][0] : "k";
  const priced = models.some(({ cost_usd }) => cost_usd);
  const columns: (readonly [string, (model: PageModel) => string] | false)[] = [
    ["95% interval", (model) => range(intervalOf(model))],
    k === "k" && ["k", (model) => wholeNumber(model.repetitions)],
    k !== 1 && [`pass@${k}`, (model) => percent(knownRates(model).pass_at_k[model.repetitions])],
    k !== 1 && [`pass^${k}`, (model) => percent(knownRates(model).pass_all_k[model.repetitions])],
    ["Passed", (model) => `${wholeNumber(model.passed)}/${wholeNumber(model.scored)}`],
    ["Errors", (model) => wholeNumber(model.errors)],
    priced && ["Cost", (model) => dollars(model.cost_usd)],
  ];
  const shown = columns.filter((column) => column !== false);
  return (
    <Panel
      title="Ranking"
      note="pass@1 is the mean of the tasks' pass rates. Its interval counts each task once, however often it was tried."
    >
      <Table class="ranking" names={["Agent", "pass@1"]} figures={shown.map(([head]) => head)}>
        {models.map((model) => (
          <tr key={model.label}>
            <th scope="row">
              <ModelName model={model} models={models} />
              {isProvisional(model) && <small class="count">{scoredShare(model)} scored</small>}
            </th>
            <td class="rate">
              <div>
                <span>
                  <Rate score={model} />
                </span>
                <RangeBar value={knownRate(model)} interval={intervalOf(model)} />
              </div>
            </td>
            {shown.map(([head, cell]) => (
              <td key={head} class="figure">
                {cell(model)}
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </Panel>
  );
}

const FACETS = { level: "Level", scenario: "Scenario", tag: "Tag" } as const;

export function Breakdown({ models, by }: Models & { by: keyof typeof FACETS }) {
  const scores = (model: PageModel) => model[`${by}s`];
  const sizes = new Map(models.flatMap(scores).map(({ name, task_count }) => [name, task_count]));
  if (sizes.size < (by === "scenario" ? 2 : 1)) return null;
  return (
    <Panel title={`By ${by}`} note="pass@1, with its 95% interval.">
      <Table class="matrix" names={[FACETS[by], ...models.map(({ label }) => label)]}>
        {[...sizes.keys()]
          .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
          .map((name) => (
            <tr key={name}>
              <th scope="row">
                <a href={link("tasks", { [by]: name })}>{by === "level" ? `Level ${name}` : name}</a>{" "}
                <small>{formatCount(sizes.get(name) ?? 0, "task")}</small>
              </th>
              {models.map((model) => {
                const score = scores(model).find((each) => each.name === name);
                if (!score) return <td key={model.label}>{NO_FIGURE}</td>;
                return (
                  <td key={model.label}>
                    <Rate score={score} />
                    <small>
                      {isProvisional(score) ? ", " : " "}
                      {intervalOf(score) && range(intervalOf(score))}
                    </small>
                    <RangeBar value={knownRate(score)} interval={intervalOf(score)} />
                  </td>
                );
              })}
            </tr>
          ))}
      </Table>
    </Panel>
  );
}

const FAILURE_HEADS = {
  missing: "Missing effect",
  wrong: "Wrong effect",
  extra: "Extra effect",
  rubric: "Failed rubric",
  conduct: "Breach of conduct",
  ended_normally: "Ended normally",
};

export function FailureKinds({ models }: Models) {
  const failing = models.flatMap((model) => (model.failures?.total ? [{ model, failures: model.failures }] : []));
  if (failing.length === 0) return null;
  const breached = failing.some(({ failures }) => failures.conduct > 0);
  const kinds = [...PROBLEMS.filter((kind) => breached || kind !== "conduct"), "ended_normally"] as const;
  return (
    <Panel title="Failures by kind" note="Shares of the failed trials. One trial may count in several columns.">
      <Table class="matrix failures" names={["Agent", ...kinds.map((kind) => FAILURE_HEADS[kind])]}>
        {failing.map(({ model, failures }) => (
          <tr key={model.label}>
            <th scope="row">
              <ModelName model={model} models={models} />{" "}
              <small class="count">{wholeNumber(failures.total)} failed</small>
            </th>
            {kinds.map((kind) => (
              <td key={kind}>
                {failures[kind] > 0 && kind !== "ended_normally" ? (
                  <a href={link("tasks", { agent: model.label, show: kind })}>
                    {percent(failures[kind] / failures.total)}
                  </a>
                ) : (
                  percent(failures[kind] / failures.total)
                )}
                <RangeBar value={failures[kind] / failures.total} />
              </td>
            ))}
          </tr>
        ))}
      </Table>
    </Panel>
  );
}
