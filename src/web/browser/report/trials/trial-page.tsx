import { useMemo, useState } from "preact/hooks";
import { endingText } from "../../../../report/text/labels.js";
import { dollars, duration, wholeNumber } from "../../../../report/text/numbers.js";
import type { Trial } from "../../../../runs/index.js";
import { promptAddress, type ReportData } from "../../../page-data.js";
import { recordPairs } from "../../../record-pairs.js";
import { Badge } from "../../shared/badge.js";
import { Collapsible, Facts, Panel, Problem } from "../../shared/layout.js";
import { Table } from "../../shared/table.js";
import { Instructions } from "../../shared/text.js";
import { useLoad } from "../../shared/use-load.js";
import { Conversation } from "../../trial/conversation.js";
import { Grading } from "../../trial/grading.js";
import { readDocument } from "../documents.js";
import type { Route } from "../route.js";
import { moveByArrows, TrialCells } from "../trial-cells.js";
import { SideBySideLink } from "./side-by-side.js";
import { trialsOf, useTrial } from "./task-trials.js";

function Prompt({ name }: { name: string }) {
  const prompt = useLoad(name, () => readDocument<string>(name));
  return prompt ? <Instructions text={prompt.value ?? prompt.error ?? "The run doesn't hold this prompt."} /> : null;
}

function factsOf(trial: Trial): (readonly [string, string])[] {
  const { requests, input_tokens, output_tokens, cost_usd } = trial.usage.agent;
  const facts: (readonly [string, string] | false)[] = [
    ["Ending", endingText(trial.finish_reason)],
    ["Turns", wholeNumber(trial.turns)],
    ["User", trial.user],
    ["Time", duration(trial.timings.total_ms)],
    trial.attempt > 1 && ["Attempt", wholeNumber(trial.attempt)],
    requests > 0 && ["Agent's tokens", `${wholeNumber(input_tokens)} in, ${wholeNumber(output_tokens)} out`],
    requests > 0 && ["Agent's cost", dollars(cost_usd)],
    trial.tags.length > 0 && ["Tags", trial.tags.join(", ")],
    trial.flags.length > 0 && ["Flags", trial.flags.join(", ")],
  ];
  return facts.filter((fact) => fact !== false);
}

function TrialBody({ trial, run }: { trial: Trial; run: string }) {
  const pairs = useMemo(() => recordPairs(trial), [trial]);
  const [open, setOpen] = useState(false);
  return (
    <div class="columns">
      <Panel title="Records" note="What the task expects, beside what the agent left behind.">
        <Grading trial={trial} pairs={pairs} />
      </Panel>
      <Panel title="Conversation">
        <button type="button" class="quiet corner" onClick={() => setOpen(!open)}>
          {open ? "Fold the calls" : "Unfold the calls"}
        </button>
        <Collapsible summary="Instructions">
          {trial.prompts?.map((hash) => (
            <Prompt key={hash} name={promptAddress(run, hash)} />
          ))}
        </Collapsible>
        <Conversation {...trial} pairs={pairs} openFrom={open ? 0 : undefined} />
      </Panel>
    </div>
  );
}

export function TrialPage({ data, query }: { data: ReportData; query: Route["query"] }) {
  const { task = "" } = query;
  const repetition = Number(query.repetition ?? 1);
  // When there is one run, a link may leave it out or call it 0. With several, only an id is accepted, since their
  // order may change.
  const [only] = data.runs.length === 1 && (query.run ?? "0") === "0" ? data.runs : [];
  const run = only ?? data.runs.find(({ id }) => id === query.run);
  const trials = trialsOf(data, task);
  const trial = trials.find(
    ({ model, repetition: nth }) => model.run === run?.id && model.model === query.model && nth === repetition,
  );
  const loaded = useTrial(data, trial);
  if (!run) return <Problem>This link is to a trial of a run that is not in this report.</Problem>;
  if (!trial) return <Problem>This report has no such trial.</Problem>;
  const { model, outcome, name } = trial;
  const row = data.tasks.findIndex(({ uid }) => uid === task);
  const whyAbsent =
    outcome === "not_run"
      ? "This trial has not been played."
      : `This trial is outside the file's sample. "afterstate view" opens every trial of ${run.name}.`;
  return (
    <>
      <div class="trial-head">
        <div class="heading">
          <h1>
            <Badge status={outcome} /> {task}
          </h1>
          <p class="note">
            <strong>{model.label}</strong>, repetition {repetition}.{" "}
            {loaded?.value && <SideBySideLink task={task} trial={trial} trials={trials} />}
          </p>
          {loaded?.value && <Facts facts={factsOf(loaded.value)} />}
        </div>

        <Table class="siblings" label="Every trial of this task" onKeyDown={moveByArrows}>
          {data.models.map((other) => (
            <tr key={other.label} class="sibling">
              <th scope="row">{other.label}</th>
              <td>
                <TrialCells
                  model={other}
                  task={task}
                  cells={other.cells?.[row] ?? ""}
                  linked
                  current={other === model ? repetition : undefined}
                />
              </td>
            </tr>
          ))}
        </Table>
      </div>
      {loaded?.error && <Problem>{loaded.error}</Problem>}
      {loaded?.value && <TrialBody key={name} trial={loaded.value} run={run.id} />}
      {loaded && !loaded.value && !loaded.error && <p class="panel empty">{whyAbsent}</p>}
    </>
  );
}
