import { crashedOrTimedOut } from "../../../events/broke-down.js";
import type { ConductFinding, Finding } from "../../../grading/finding.js";
import { conductText, endedBy, recordsWereRead } from "../../../report/text/labels.js";
import type { Trial } from "../../../runs/index.js";
import type { RecordPair } from "../../record-pairs.js";
import { Badge } from "../shared/badge.js";
import { Collapsible } from "../shared/layout.js";
import { JsonCode, LongText } from "../shared/text.js";
import { EffectCard, Records } from "./records.js";

export const breachesOf = (findings: readonly Finding[]): ConductFinding[] =>
  findings.filter((finding) => finding.kind === "conduct");

export function Breach({ breach: { check, reason } }: { breach: ConductFinding }) {
  return (
    <div class="callout bad breach">
      <strong>Conduct: {conductText(check)}</strong>
      <LongText text={reason} />
    </div>
  );
}

/** Lists what the calls wrote, for a trial that was cut short before its records were read. */
function WritesSoFar({ trial }: { trial: Trial }) {
  const effects = trial.call_effects.flatMap((call) => call.effects);
  return (
    <>
      <p class={effects.length > 0 ? undefined : "empty"}>
        The trial ended before its records were read.
        {effects.length > 0 ? " Until then, its calls had made these changes:" : " Whether any changed is not known."}
      </p>
      {effects.map((effect, at) => (
        <EffectCard key={at} effect={effect} />
      ))}
    </>
  );
}

/** Shows why a trial got its verdict. All of it is private. */
export function Grading({ trial, pairs }: { trial: Trial; pairs: readonly RecordPair[] }) {
  const graded = trial.verdict === "pass" || trial.verdict === "fail";
  const read = recordsWereRead(trial);
  return (
    <div class="stack">
      {trial.verdict === "system_error" && (
        <div class="callout warn">
          <strong>Infrastructure error: {trial.stage ?? "unknown stage"}.</strong> This trial is outside the scores.
          <LongText text={trial.error ?? "No cause was recorded."} />
        </div>
      )}
      {graded && trial.error && (
        <div class="callout warn">
          <strong>The {endedBy(trial)} ended this trial.</strong>{" "}
          {crashedOrTimedOut(trial.finish_reason)
            ? "A crash or a time-out is never a pass."
            : "It was graded as it stood."}
          <LongText text={trial.error} />
        </div>
      )}
      {trial.detail && (
        <div class="callout">
          <LongText text={trial.detail} />
        </div>
      )}
      {breachesOf(trial.findings).map((breach, at) => (
        <Breach key={at} breach={breach} />
      ))}
      {pairs.length > 0 && <Records pairs={pairs} />}
      {!read && <WritesSoFar trial={trial} />}
      {read && pairs.length === 0 && (
        <p class="empty">No record changed{trial.verdict === "pass" ? ", as expected" : ""}.</p>
      )}
      {trial.rubrics.map(({ question, holds }) => (
        <p key={question} class="rubric">
          <Badge status={holds ? "pass" : "fail"}>{holds ? "Rubric holds" : "Rubric fails"}</Badge> {question}
        </p>
      ))}
      <div>
        {trial.agent_output && (
          <Collapsible summary="The end of the agent's output">
            <LongText text={trial.agent_output} />
          </Collapsible>
        )}
        {trial.model_replies && (
          <Collapsible summary="What the agent's model wrote">
            <JsonCode value={trial.model_replies} />
          </Collapsible>
        )}
        {trial.expected !== null && (
          <Collapsible summary="The expectation, as JSON">
            <JsonCode value={trial.expected} />
          </Collapsible>
        )}
        {trial.native !== undefined && (
          <Collapsible summary="The benchmark's own result">
            <JsonCode value={trial.native} />
          </Collapsible>
        )}
        {trial.evidence !== undefined && trial.evidence !== null && (
          <Collapsible summary="Other evidence that was graded">
            <JsonCode value={trial.evidence} />
          </Collapsible>
        )}
      </div>
    </div>
  );
}
