import { formatCount, wholeNumber } from "../../../../report/text/numbers.js";
import { sum } from "../../../../stats/pass-rates.js";
import { taskResult } from "../../../cells.js";
import type { ReportData } from "../../../page-data.js";
import { Badge } from "../../shared/badge.js";
import { Select } from "../../shared/layout.js";
import { Table } from "../../shared/table.js";
import { type Route, updateQuery } from "../route.js";
import { moveByArrows, TrialCells } from "../trial-cells.js";
import { filtersOf, filterTasks } from "./task-filter.js";

interface PageProps {
  readonly data: ReportData;
  readonly query: Route["query"];
}

const MAX_CELLS_PER_PAGE = 3000;
const MAX_ROWS_PER_PAGE = 100;

function Filters({ data, query }: PageProps) {
  const choice = (label: string, key: string, options: readonly (string | readonly [string, string])[]) => (
    <Select
      label={label}
      value={query[key] ?? ""}
      options={options}
      onChange={(value) => updateQuery({ [key]: value, from: "" })}
    />
  );
  const valueFilter = (label: string, key: string, names: readonly string[], minOptions: number) => {
    const distinct = [...new Set(names)].sort();
    return distinct.length >= minOptions && choice(label, key, [["", "All"], ...distinct]);
  };
  return (
    <search class="controls">
      <label class="field grow">
        <span>Find a task</span>
        <input
          type="search"
          value={query.find ?? ""}
          onInput={(event) => updateQuery({ find: event.currentTarget.value, from: "" })}
        />
      </label>
      {choice(
        "Show",
        "show",
        filtersOf(data).map(([value, text]) => [value, text]),
      )}
      {valueFilter(
        "Agent",
        "agent",
        data.models.flatMap(({ label, cells }) => (cells ? [label] : [])),
        2,
      )}
      {valueFilter(
        "Scenario",
        "scenario",
        data.tasks.map(({ scenario }) => scenario),
        2,
      )}
      {valueFilter(
        "Level",
        "level",
        data.tasks.map(({ level }) => `${level}`),
        2,
      )}
      {valueFilter(
        "Cause",
        "cause",
        data.failureCauses.map(({ name }) => name),
        1,
      )}
      {valueFilter(
        "Tag",
        "tag",
        data.tasks.flatMap(({ tags }) => tags),
        1,
      )}
      {choice("Order", "order", [
        ["", "As planned"],
        ["hardest", "Hardest first"],
      ])}
    </search>
  );
}

function Pager({ from, size, total }: { from: number; size: number; total: number }) {
  if (total <= size) return null;
  const goTo = (to: number): void => {
    updateQuery({ from: to });
    scrollTo(0, 0);
  };
  return (
    <nav class="pager" aria-label="Pages of tasks">
      <button type="button" disabled={from === 0} onClick={() => goTo(Math.max(0, from - size))}>
        Previous
      </button>
      {wholeNumber(from + 1)} to {wholeNumber(Math.min(total, from + size))} of {wholeNumber(total)}
      <button type="button" disabled={from + size >= total} onClick={() => goTo(from + size)}>
        Next
      </button>
    </nav>
  );
}

export function TasksPage({ data, query }: PageProps) {
  const { edition } = data;
  const models = data.models.filter(({ label, cells }) => cells && (query.agent ?? label) === label);
  const rows = models.length > 0 ? filterTasks(data, models, query) : [];
  const size = Math.min(
    MAX_ROWS_PER_PAGE,
    Math.ceil(MAX_CELLS_PER_PAGE / sum(models.map(({ repetitions }) => repetitions))),
  );
  const from = Number(query.from) > 0 && Number(query.from) < rows.length ? Math.floor(Number(query.from)) : 0;
  const withheld = data.models.some(({ cells }) => !cells);
  return (
    <>
      <div class="heading">
        <h1>Tasks</h1>
        <p class="note" role="status">
          {wholeNumber(rows.length)} of {formatCount(data.tasks.length, "task")}. Each square is a trial.
          {query.cause && " The faded ones don't have this cause."}
          {withheld && " The trials of scripts are left out, since they hint at the answers."}
          {edition.kind === "file" &&
            edition.kept < edition.recorded &&
            " Only the outlined ones are in this file in full."}
        </p>
        <p class="legend">
          {(["pass", "fail", "system_error", "not_run"] as const).map((status) => (
            <Badge key={status} status={status} />
          ))}
        </p>
      </div>
      <Filters data={data} query={query} />
      {rows.length === 0 && <p class="panel empty">No task fits.</p>}
      {rows.length > 0 && (
        <div class="panel">
          <Table class="grid" names={["Task", ...models.map(({ label }) => label)]} onKeyDown={moveByArrows}>
            {rows.slice(from, from + size).map(({ uid, tags, cells, withCause }) => (
              <tr key={uid}>
                <th scope="row">
                  <code>{uid}</code> <small>{tags.join(", ")}</small>
                </th>
                {models.map((model, at) => {
                  const { passed, scored } = taskResult(uid, cells[at] ?? "");
                  return (
                    <td key={model.label}>
                      <div class="tally">
                        <TrialCells
                          model={model}
                          task={uid}
                          cells={cells[at] ?? ""}
                          highlight={withCause?.[at]}
                          linked={edition.kind !== "public"}
                        />
                        {model.repetitions > 3 && scored > 0 && <small>{`${passed}/${scored}`}</small>}
                      </div>
                    </td>
                  );
                })}
              </tr>
            ))}
          </Table>
        </div>
      )}
      <Pager from={from} size={size} total={rows.length} />
    </>
  );
}
