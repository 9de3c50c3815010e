import type { ComponentChildren } from "preact";
import type { Section } from "../../../../report/text/document.js";
import { formatCount, wholeNumber } from "../../../../report/text/numbers.js";
import { sum } from "../../../../stats/pass-rates.js";
import type { PageRun, ReportData } from "../../../page-data.js";
import { Collapsible, Facts, Panel } from "../../shared/layout.js";
import { Table } from "../../shared/table.js";
import { JsonCode } from "../../shared/text.js";
import { link, type Route } from "../route.js";
import { FailureCauses } from "./causes.js";
import { CostChart, Curves, LevelChart } from "./charts.js";
import { Breakdown, FailureKinds, Ranking } from "./score-tables.js";

function SectionPanel({
  section: { title, text, table },
  children,
}: {
  section: Section;
  children?: ComponentChildren;
}) {
  const { head = [], rows = [], names = 1 } = table ?? {};
  return (
    <Panel title={title} note={text}>
      <Table names={["Agent", ...head.slice(1, names)]} figures={head.slice(names)}>
        {rows.map(([name, ...cells]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {cells.map((cell, column) => (
              <td key={column} class={column + 1 < names ? undefined : "figure"}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </Table>
      {children}
    </Panel>
  );
}

function Provenance({ run, named }: { run: PageRun; named: boolean }) {
  return (
    <Panel title={named ? `Provenance of ${run.name}` : "Provenance"}>
      <Facts facts={run.facts} />
      {run.settings && (
        <Collapsible summary="Models, limits and other settings">
          <JsonCode value={run.settings} />
        </Collapsible>
      )}
    </Panel>
  );
}

export function Overview({ data, query }: { data: ReportData; query: Route["query"] }) {
  const { models, tasks, runs, notices } = data;
  const total = (key: "planned" | "scored" | "errors" | "not_run"): number => sum(models.map((model) => model[key]));
  const played = total("planned") - total("not_run");
  return (
    <>
      <div class="heading">
        <h1>{data.title}</h1>
        <p class="note">
          {[
            formatCount(models.length, "agent"),
            formatCount(tasks.length, "task"),
            formatCount(total("scored"), "scored trial"),
          ].join(" · ")}
        </p>
      </div>
      {total("not_run") > 0 && (
        <label class="progress">
          <progress value={played} max={total("planned")} />
          {wholeNumber(played)} of {formatCount(total("planned"), "trial")} played
        </label>
      )}
      {total("scored") === 0 ? (
        <p class="panel empty">
          {played > 0
            ? "No trial has a score: each one that was played met an infrastructure error."
            : "No trial has finished yet."}
        </p>
      ) : (
        <Ranking models={models} />
      )}
      {notices.length > 0 && (
        <ul class="callout" aria-label="Notices">
          {notices.map((notice) => (
            <li key={notice}>{notice}</li>
          ))}
        </ul>
      )}
      {played > 0 &&
        data.unscored.map((section) => (
          <SectionPanel key={section.title} section={section}>
            {data.errorCauses.length > 0 && (
              <div class="code causes">
                {data.errorCauses.map(([text, attempts]) => `${wholeNumber(attempts)} × ${text}`).join("\n")}
              </div>
            )}
            {total("errors") > 0 && <a href={link("tasks", { show: "system_error" })}>Open the tasks with errors</a>}
          </SectionPanel>
        ))}
      {total("scored") > 0 && (
        <>
          <div class="charts">
            <LevelChart models={models} />
            <Curves models={models} />
            <CostChart models={models} />
          </div>
          <FailureCauses data={data} all={query.causes === "all"} />
          <FailureKinds models={models} />
          <Breakdown models={models} by="level" />
          <Breakdown models={models} by="scenario" />
          <Breakdown models={models} by="tag" />
        </>
      )}
      {data.details.map((section) => (
        <SectionPanel key={section.title} section={section} />
      ))}
      {runs.map((run) => (
        <Provenance key={run.name} run={run} named={runs.length > 1} />
      ))}
    </>
  );
}
