import type { Trial } from "../../../runs/index.js";
import type { RecordPair } from "../../record-pairs.js";
import { Badge } from "../parts/badge.js";
import { Fold } from "../parts/layout.js";
import { JsonCode, LongText } from "../parts/text.js";
import { Records } from "./records.js";

/** Why a trial got its verdict. All of it is private. */
export function Grading({ trial, pairs }: { trial: Trial; pairs: readonly RecordPair[] }) {
  const graded = trial.verdict === "pass" || trial.verdict === "fail";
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
          <strong>The provider ended this trial.</strong> It was graded as it stood.
          <LongText text={trial.error} />
        </div>
      )}
      {trial.detail && (
        <div class="callout">
          <LongText text={trial.detail} />
        </div>
      )}
      {pairs.length > 0 && <Records pairs={pairs} />}
      {pairs.length === 0 && (
        <p class="empty">No record changed{graded && trial.verdict === "pass" ? ", as expected" : ""}.</p>
      )}
      {trial.rubrics.map(({ question, holds }) => (
        <p key={question} class="rubric">
          <Badge status={holds ? "pass" : "fail"}>{holds ? "Rubric holds" : "Rubric fails"}</Badge> {question}
        </p>
      ))}
      <div>
        {trial.expected !== null && (
          <Fold summary="The expectation, as JSON">
            <JsonCode value={trial.expected} />
          </Fold>
        )}
        {trial.evidence !== undefined && trial.evidence !== null && (
          <Fold summary="Other evidence that was graded">
            <JsonCode value={trial.evidence} />
          </Fold>
        )}
      </div>
    </div>
  );
}
