import { counted, dollars, NO_FIGURE, percent, range, whole } from "../../../report/numbers.js";
import { PROBLEMS } from "../../cells.js";
import type { PageModel, Score } from "../../page-data.js";
import { Panel } from "../parts/layout.js";
import { Table } from "../parts/table.js";
import { ModelName, RangeBar } from "./marks.js";
import { link } from "./route.js";

interface Models {
  readonly models: readonly PageModel[];
}

function Rate({ score: { pass_at_1, pass_at_1_so_far } }: { score: Score }) {
  return (
    <>
      <strong>{percent(pass_at_1 ?? pass_at_1_so_far)}</strong>
      {pass_at_1 === null && pass_at_1_so_far !== null && <small class="so-far"> so far</small>}
    </>
  );
}

export function Ranking({ models }: Models) {
  const ks = new Set(models.map(({ repetitions }) => repetitions));
  const k = ks.size === 1 ? [...ks][0] : "k";
  const priced = models.some(({ cost_usd }) => cost_usd);
  const columns: (readonly [string, (model: PageModel) => string] | false)[] = [
    ["95% interval", (model) => range(model.pass_at_1_interval)],
    k === "k" && ["k", (model) => whole(model.repetitions)],
    k !== 1 && [`pass@${k}`, (model) => percent(model.pass_at_k[model.repetitions])],
    k !== 1 && [`pass^${k}`, (model) => percent(model.pass_all_k[model.repetitions])],
    ["Passed", (model) => `${whole(model.passed)}/${whole(model.scored)}`],
    ["Errors", (model) => whole(model.errors)],
    priced && ["Cost", (model) => dollars(model.cost_usd)],
  ];
  const shown = columns.filter((column) => column !== false);
  return (
    <Panel title="Ranking" note="pass@1 is the mean of the tasks' pass rates. Its interval takes the task as the unit.">
      <Table class="ranking" names={["Agent", "pass@1"]} figures={shown.map(([head]) => head)}>
        {models.map((model) => (
          <tr key={model.label}>
            <th scope="row">
              <ModelName model={model} models={models} />
            </th>
            <td class="rate">
              <div>
                <span>
                  <Rate score={model} />
                </span>
                <RangeBar value={model.pass_at_1 ?? model.pass_at_1_so_far} interval={model.pass_at_1_interval} />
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

export function Breakdown({ models, by }: Models & { by: "scenario" | "tag" }) {
  const scores = (model: PageModel) => (by === "tag" ? model.tags : model.scenarios);
  const sizes = new Map(models.flatMap(scores).map(({ name, task_count }) => [name, task_count]));
  if (sizes.size < (by === "tag" ? 1 : 2)) return null;
  return (
    <Panel title={`By ${by}`} note="pass@1, with its 95% interval.">
      <Table class="matrix" names={[by === "tag" ? "Tag" : "Scenario", ...models.map(({ label }) => label)]}>
        {[...sizes.keys()].sort().map((name) => (
          <tr key={name}>
            <th scope="row">
              <a href={link("tasks", { [by]: name })}>{name}</a> <small>{counted(sizes.get(name) ?? 0, "task")}</small>
            </th>
            {models.map((model) => {
              const score = scores(model).find((each) => each.name === name);
              if (!score) return <td key={model.label}>{NO_FIGURE}</td>;
              return (
                <td key={model.label}>
                  <Rate score={score} /> <small>{score.pass_at_1_interval && range(score.pass_at_1_interval)}</small>
                  <RangeBar value={score.pass_at_1 ?? score.pass_at_1_so_far} interval={score.pass_at_1_interval} />
                </td>
              );
            })}
          </tr>
        ))}
      </Table>
    </Panel>
  );
}

export function FailureKinds({ models }: Models) {
  const failing = models.flatMap((model) => (model.failures?.total ? [{ model, failures: model.failures }] : []));
  if (failing.length === 0) return null;
  const heads = ["Missing effect", "Wrong effect", "Extra effect", "Failed rubric", "Ended as if all were well"];
  return (
    <Panel title="Failures by kind" note="Shares of the failed trials. One trial may count in several columns.">
      <Table class="matrix failures" names={["Agent", ...heads]}>
        {failing.map(({ model, failures }) => (
          <tr key={model.label}>
            <th scope="row">
              <ModelName model={model} models={models} /> <small class="count">{whole(failures.total)} failed</small>
            </th>
            {([...PROBLEMS, "ended_normally"] as const).map((kind) => (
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
