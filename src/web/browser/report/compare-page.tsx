import { conclusion, pairTasks, type TaskChange } from "../../../report/compare/paired-tasks.js";
import type { Section } from "../../../report/text/document.js";
import { dollars, percent, points, range, wholeNumber } from "../../../report/text/numbers.js";
import { describeDifference, jsonDifferences } from "../../../runs/manifest/differences.js";
import type { PairedDifference } from "../../../stats/paired.js";
import { taskResult } from "../../cells.js";
import type { PageModel, ReportData } from "../../page-data.js";
import { Panel, Select } from "../shared/layout.js";
import { Table } from "../shared/table.js";
import { RangeBar } from "./markers.js";
import { type Route, updateQuery } from "./route.js";
import { moveByArrows, TrialCells } from "./trial-cells.js";

interface Sides {
  readonly data: ReportData;
  readonly query: Route["query"];
  readonly a: PageModel;
  readonly b: PageModel;
}

const FIRST_ROWS = 20;

function Changes({ data, query, a, b, title, changes }: Sides & { title: string; changes: readonly TaskChange[] }) {
  // The number of rows is kept in the URL, so that Back restores it.
  const shown = Number(query.rows) || FIRST_ROWS;
  const rows = new Map(data.tasks.map(({ uid }, at) => [uid, at]));
  const cells = (model: PageModel, task: string) => (
    <td>
      <TrialCells
        model={model}
        task={task}
        cells={model.cells?.[rows.get(task) ?? -1] ?? ""}
        linked={data.edition.kind !== "public"}
      />
    </td>
  );
  if (changes.length === 0) return null;
  return (
    <Panel title={`${title} (${wholeNumber(changes.length)})`}>
      <Table class="grid" names={["Task", "A", "B"]} figures={["Points"]} onKeyDown={moveByArrows}>
        {changes.slice(0, shown).map(({ task_uid, difference }) => (
          <tr key={task_uid}>
            <th scope="row">
              <code>{task_uid}</code>
            </th>
            {cells(a, task_uid)}
            {cells(b, task_uid)}
            <td class="figure">{points(difference)}</td>
          </tr>
        ))}
      </Table>
      {changes.length > shown && (
        <button type="button" class="quiet" onClick={() => updateQuery({ rows: shown * 5 })}>
          Show more
        </button>
      )}
    </Panel>
  );
}

function Difference({ name, paired }: { name: string; paired: PairedDifference }) {
  return (
    <div class="difference">
      <h3>{name}</h3>
      <p>
        <strong>{points(paired.difference)}</strong> points, from {percent(paired.a)} in A to {percent(paired.b)} in B
      </p>
      <RangeBar signed value={paired.difference} interval={paired.interval} />
      <small>95% interval: {range(paired.interval, points)}</small>
    </div>
  );
}

const TOTALS: readonly (readonly [string, (model: PageModel) => string])[] = [
  ["Scored trials", ({ scored, planned }) => `${wholeNumber(scored)} of ${wholeNumber(planned)}`],
  ["Errors", ({ errors }) => wholeNumber(errors)],
  ["Cost", ({ cost_usd }) => dollars(cost_usd)],
  ["Cost per success", ({ cost_per_success_usd }) => dollars(cost_per_success_usd)],
];

function CostAndErrors({ a, b }: Sides) {
  return (
    <Panel title="Cost and errors" note="Over all of each side's tasks, paired or not.">
      <Table class="totals" names={["Figure"]} figures={["A", "B"]}>
        {TOTALS.map(([name, cell]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td class="figure">{cell(a)}</td>
            <td class="figure">{cell(b)}</td>
          </tr>
        ))}
      </Table>
    </Panel>
  );
}

function SetupDifferences({ title, lines }: { title: string; lines: readonly string[] }) {
  return (
    <Panel title={`${title} (A → B)`} note={lines.length === 0 && "They were set up alike."}>
      {lines.length > 0 && <div class="code">{lines.join("\n")}</div>}
    </Panel>
  );
}

const DIFF_CLASSES: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "@": "place" };

function PromptDiff({ title, diff = [] }: Section) {
  return (
    <Panel title={title}>
      <div class="code prompt-diff">
        {diff.map((line, at) => (
          <div key={at} class={DIFF_CLASSES[line.charAt(0)]}>
            {line}
          </div>
        ))}
      </div>
    </Panel>
  );
}

function PairedResults(sides: Sides) {
  const { data, a, b } = sides;
  const results = ({ cells }: PageModel) => data.tasks.map(({ uid }, at) => taskResult(uid, cells?.[at] ?? ""));
  const paired = pairTasks(results(a), results(b));
  const partial = [a, b].some(({ scored, planned }) => scored < planned) ? " Some trials have no score yet." : "";
  return (
    <>
      <Panel title="B minus A, task by task" note={conclusion(a.label, b.label, paired) + partial}>
        {paired.paired_tasks > 0 && (
          <div class="columns">
            <Difference name="pass@1" paired={paired.pass_at_1} />
            {paired.never_failed && <Difference name="Tasks that never failed" paired={paired.never_failed} />}
          </div>
        )}
      </Panel>
      <CostAndErrors {...sides} />
      <Changes {...sides} title="Worse in B" changes={paired.regressed} />
      <Changes {...sides} title="Better in B" changes={paired.improved} />
    </>
  );
}

/**
 * The two agents to compare. Unless the URL names them, they are an agent that is in two runs, or else the best of each
 * run.
 */
function chooseSides(
  { runs }: ReportData,
  models: readonly PageModel[],
  query: Route["query"],
): (PageModel | undefined)[] {
  const inOrder = runs.flatMap(({ id }) => models.filter(({ run }) => run === id));
  const repeated = inOrder.find((one) => models.some((other) => other !== one && other.model === one.model));
  const a = models.find(({ label }) => label === query.a) ?? repeated ?? inOrder[0];
  const others = models.filter((model) => model !== a);
  const counterpart = others.find(({ model }) => model === a?.model) ?? others.find(({ run }) => run !== a?.run);
  return [a, others.find(({ label }) => label === query.b) ?? counterpart ?? others[0]];
}

export function ComparePage({ data, query }: { data: ReportData; query: Route["query"] }) {
  const models = data.models.filter(({ cells }) => cells);
  const [a, b] = chooseSides(data, models, query);
  if (!a || !b) return <p class="panel empty">A comparison needs the results of two agents, task by task.</p>;
  const { unlike = [], differences: runDifferences } =
    data.pairs.find((pair) => pair.a === a.run && pair.b === b.run) ?? {};
  const modelDifferences =
    a.model === b.model || !a.settings ? null : [...jsonDifferences(a.settings, b.settings, ["settings"])];
  const prompts = data.promptPairs.find((pair) => pair.a === a.label && pair.b === b.label);
  const labels = models.map(({ label }) => label);
  return (
    <>
      <div class="heading">
        <h1>Compare</h1>
        <p class="note">The two sides are compared task by task, so a task's difficulty cancels out.</p>
      </div>
      <div class="controls">
        <Select label="Side A" value={a.label} options={labels} onChange={(label) => updateQuery({ a: label })} />
        <Select
          label="Side B"
          value={b.label}
          options={labels.filter((label) => label !== a.label)}
          onChange={(label) => updateQuery({ b: label })}
        />
      </div>
      {unlike.length > 0 && (
        <p class="callout warn">
          These runs are not of the same tasks: {unlike.join("; ")}.{" "}
          {!query.shared && (
            <button type="button" onClick={() => updateQuery({ shared: "yes" })}>
              Compare the shared tasks
            </button>
          )}
        </p>
      )}
      {(unlike.length === 0 || query.shared) && <PairedResults data={data} query={query} a={a} b={b} />}
      {prompts?.sections.map((section, at) => (
        <PromptDiff key={at} {...section} />
      ))}
      {modelDifferences && (
        <SetupDifferences title="How the models' settings differ" lines={modelDifferences.map(describeDifference)} />
      )}
      {runDifferences && <SetupDifferences title="How the runs differ" lines={runDifferences} />}
    </>
  );
}
