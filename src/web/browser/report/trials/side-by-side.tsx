import { formatCount } from "../../../../report/text/numbers.js";
import type { Trial } from "../../../../runs/index.js";
import { callKeys, type Divergence, findDivergence } from "../../../divergence.js";
import type { ReportData } from "../../../page-data.js";
import { recordPairs } from "../../../record-pairs.js";
import { Badge } from "../../shared/badge.js";
import { Collapsible, Panel, Problem, Select } from "../../shared/layout.js";
import { Conversation } from "../../trial/conversation.js";
import { Grading } from "../../trial/grading.js";
import { link, type Route, updateQuery } from "../route.js";
import { readableTrials, type TaskTrial, trialsOf, useTrial } from "./task-trials.js";

const keyOf = ({ model, repetition }: TaskTrial): string => `${model.run}/${model.model}/${repetition}`;
const titleOf = ({ model, repetition }: TaskTrial): string => `${model.label}, repetition ${repetition}`;

/** A link that shows this trial beside one with the opposite verdict, by the same model if possible. */
export function SideBySideLink({ task, trial, trials }: { task: string; trial: TaskTrial; trials: TaskTrial[] }) {
  if (trial.outcome !== "pass" && trial.outcome !== "fail") return null;
  const others = readableTrials(trials, trial.outcome === "pass" ? "fail" : "pass");
  const other = others.find(({ model }) => model === trial.model) ?? others[0];
  if (!other) return null;
  return (
    <a href={link("side-by-side", { task, [trial.outcome]: keyOf(trial), [other.outcome]: keyOf(other) })}>
      See it beside a {other.outcome === "pass" ? "passing" : "failing"} trial
    </a>
  );
}

function divergenceText({ by, sharedCalls }: Divergence): string {
  const after = sharedCalls === 0 ? "from the start" : `after ${formatCount(sharedCalls, "shared call")}`;
  return {
    call: `The trials make different calls ${after}.`,
    result: `The trials differ ${after}: the same call got different results.`,
    message: `Both made the same calls, but their messages differ ${after}.`,
    nothing: "Both made the same calls and said the same, so only their grading differs.",
  }[by];
}

interface SideProps {
  readonly chosen: TaskTrial;
  readonly trial: Trial;
  readonly other: Trial;
  readonly from: number;
}

function Side({ chosen, trial, other, from }: SideProps) {
  const pairs = recordPairs(trial);
  const shared = { ...trial, pairs, otherCalls: callKeys(other.transcript) };
  const firstCall = trial.transcript.findIndex(({ role }, index) => index >= from && role === "calls");
  const note = (
    <>
      <Badge status={chosen.outcome} /> <a href={`#${chosen.name}`}>{titleOf(chosen)}</a>
    </>
  );
  return (
    <Panel title={chosen.outcome === "pass" ? "The passing trial" : "The failing trial"} note={note}>
      <div class="stack">
        {from > 0 && (
          <Collapsible summary="Before they part">
            <Conversation {...shared} to={from} />
          </Collapsible>
        )}
        <Conversation {...shared} from={from} openFrom={firstCall} openTo={firstCall + 1} />
        {from === trial.transcript.length && <p class="word">This trial ended here.</p>}
        <h3>Records and findings</h3>
        <Grading trial={trial} pairs={pairs} />
      </div>
    </Panel>
  );
}

export function SideBySidePage({ data, query }: { data: ReportData; query: Route["query"] }) {
  const { task = "" } = query;
  const trials = trialsOf(data, task);
  const [passes, fails] = [readableTrials(trials, "pass"), readableTrials(trials, "fail")];
  const pick = (candidates: TaskTrial[], key?: string) =>
    key ? candidates.find((each) => keyOf(each) === key) : candidates[0];
  const [pass, fail] = [pick(passes, query.pass), pick(fails, query.fail)];
  const [passed, failed] = [useTrial(data, pass), useTrial(data, fail)];
  if (!pass || !fail) return <Problem>This report has no such pair of trials.</Problem>;
  const [a, b] = [passed?.value, failed?.value];
  const divergence = a && b && findDivergence(a.transcript, b.transcript);
  const error = passed?.error ?? failed?.error;
  const choice = (label: string, chosen: TaskTrial, candidates: TaskTrial[]) => (
    <Select
      label={label}
      value={keyOf(chosen)}
      options={candidates.map((each) => [keyOf(each), titleOf(each)])}
      onChange={(key) => updateQuery({ [chosen.outcome]: key })}
    />
  );
  return (
    <>
      <div class="heading">
        <h1>{task}, side by side</h1>
        <p class="note" role="status">
          {divergence && divergenceText(divergence)}
        </p>
      </div>
      <div class="controls">
        {choice("Passing trial", pass, passes)}
        {choice("Failing trial", fail, fails)}
      </div>
      {a && b && a.scenario_hash !== b.scenario_hash && (
        <p class="callout warn">These trials were played in different versions of {a.scenario}.</p>
      )}
      {error && <Problem>{error}</Problem>}
      {a && b && divergence && (
        <div class="columns" key={pass.name + fail.name}>
          <Side chosen={pass} trial={a} other={b} from={divergence.from[0]} />
          <Side chosen={fail} trial={b} other={a} from={divergence.from[1]} />
        </div>
      )}
    </>
  );
}
