import { counted } from "../../../../report/text/numbers.js";
import type { Trial } from "../../../../runs/index.js";
import { callKeys, type Parting, partingOf } from "../../../divergence.js";
import type { ReportData } from "../../../page-data.js";
import { recordPairs } from "../../../record-pairs.js";
import { Badge } from "../../shared/badge.js";
import { Fold, Panel, Problem, Select } from "../../shared/layout.js";
import { Conversation } from "../../trial/conversation.js";
import { Grading } from "../../trial/grading.js";
import { adjust, link, type Route } from "../route.js";
import { readable, type TaskTrial, trialsOf, useTrial } from "./task-trials.js";

const keyOf = ({ model, repetition }: TaskTrial): string => `${model.run}/${model.model}/${repetition}`;
const titleOf = ({ model, repetition }: TaskTrial): string => `${model.label}, repetition ${repetition}`;

/** A link to this trial beside one with the other verdict, by the same model if there is one. */
export function SideBySideLink({ task, trial, trials }: { task: string; trial: TaskTrial; trials: TaskTrial[] }) {
  if (trial.outcome !== "pass" && trial.outcome !== "fail") return null;
  const others = readable(trials, trial.outcome === "pass" ? "fail" : "pass");
  const other = others.find(({ model }) => model === trial.model) ?? others[0];
  if (!other) return null;
  return (
    <a href={link("side-by-side", { task, [trial.outcome]: keyOf(trial), [other.outcome]: keyOf(other) })}>
      See it beside a {other.outcome === "pass" ? "passing" : "failing"} trial
    </a>
  );
}

function partingText({ by, sharedCalls }: Parting): string {
  const after = sharedCalls === 0 ? "before any shared call" : `after ${counted(sharedCalls, "shared call")}`;
  return {
    call: `They part ${after}, where their calls differ.`,
    result: `They part ${after}, where the same call got different results.`,
    message: `Both made the same calls. They part ${after}, in what was said.`,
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
          <Fold summary="Before they part">
            <Conversation {...shared} to={from} />
          </Fold>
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
  const [passes, fails] = [readable(trials, "pass"), readable(trials, "fail")];
  const pick = (among: TaskTrial[], key?: string) => (key ? among.find((each) => keyOf(each) === key) : among[0]);
  const [pass, fail] = [pick(passes, query.pass), pick(fails, query.fail)];
  const [passed, failed] = [useTrial(data, pass), useTrial(data, fail)];
  if (data.edition.kind === "public") return <p class="panel empty">A public report holds no trials.</p>;
  if (!pass || !fail) return <Problem>This report has no such pair of trials.</Problem>;
  const [a, b] = [passed?.value, failed?.value];
  const parting = a && b && partingOf(a.transcript, b.transcript);
  const error = passed?.error ?? failed?.error;
  const choice = (label: string, chosen: TaskTrial, among: TaskTrial[]) => (
    <Select
      label={label}
      value={keyOf(chosen)}
      options={among.map((each) => [keyOf(each), titleOf(each)])}
      onChange={(key) => adjust({ [chosen.outcome]: key })}
    />
  );
  return (
    <>
      <div class="heading">
        <h1>{task}, side by side</h1>
        <p class="note" role="status">
          {parting && partingText(parting)}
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
      {a && b && parting && (
        <div class="columns" key={pass.name + fail.name}>
          <Side chosen={pass} trial={a} other={b} from={parting.from[0]} />
          <Side chosen={fail} trial={b} other={a} from={parting.from[1]} />
        </div>
      )}
    </>
  );
}
