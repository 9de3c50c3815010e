import { formatCount } from "../../../report/text/numbers.js";
import type { RecordedMessage, Trial } from "../../../runs/index.js";
import type { Effect } from "../../../world/effect.js";
import { stringifyJson } from "../../../world/exact-number.js";
import { blameCalls, type Mistake } from "../../blame.js";
import { type Call, callKey, resultOf } from "../../divergence.js";
import type { RecordPair } from "../../record-pairs.js";
import { Badge } from "../shared/badge.js";
import { Collapsible } from "../shared/layout.js";
import { Code, LongText, ResultText } from "../shared/text.js";
import { Breach, breachesOf } from "./grading.js";
import { EffectCard } from "./records.js";

type Result = Extract<RecordedMessage, { role: "tool" }>;

interface ConversationProps
  extends Pick<Trial, "transcript">,
    Partial<Pick<Trial, "reasoning" | "asides" | "call_effects" | "findings" | "user_calls">> {
  readonly pairs?: readonly RecordPair[];
  /** What to call the agent. */
  readonly agent?: string;
  /** The part of the transcript to show. Default: all of it. */
  readonly from?: number;
  readonly to?: number;
  /** The part whose calls are unfolded. Default: none. */
  readonly openFrom?: number | undefined;
  readonly openTo?: number;
  /** The calls of the trial that this one is compared with. A call that isn't among them is marked "Only here". */
  readonly otherCalls?: ReadonlySet<string>;
}

interface CallProps {
  readonly call: Call;
  readonly result: Result | undefined;
  readonly effects: readonly Effect[];
  readonly blame: Mistake | undefined;
  readonly onlyHere: boolean;
  readonly open: boolean;
  readonly byUser?: boolean;
}

const MAX_PREVIEW_LENGTH = 160;

function ToolCall({ call, result, effects, blame, onlyHere, open, byUser }: CallProps) {
  const written = call.raw_arguments ?? call.verbatim_arguments ?? stringifyJson(call.arguments);
  const summary = (
    <>
      <code class="name">{call.name}</code>
      <code class="gist grow">{written === "{}" ? "" : written.slice(0, MAX_PREVIEW_LENGTH)}</code>
      {result?.error && <Badge status="system_error">Refused</Badge>}
      {byUser && <span class="badge plain">User's, unseen by the agent</span>}
      {onlyHere && <span class="badge only">Only here</span>}
      {blame && <Badge status={blame}>{blame === "wrong" ? "Wrong effect" : "Extra effect"}</Badge>}
      {!blame && effects.length > 0 && <span class="badge plain">{formatCount(effects.length, "effect")}</span>}
    </>
  );
  return (
    <Collapsible class="call" summary={summary} open={open}>
      <h3>Arguments</h3>
      <Code text={written} />
      {result ? <h3>{result.error ? `Refused: ${result.error}` : "Result"}</h3> : <h3>Not run</h3>}
      {result && <ResultText text={result.content} />}
      {effects.length > 0 && <h3>Effects</h3>}
      {effects.map((effect, at) => (
        <EffectCard key={at} effect={effect} />
      ))}
    </Collapsible>
  );
}

function MessageBubble({ who, kind, text }: { who: string; kind: string; text: string }) {
  return (
    <div class={`speech ${kind}`}>
      <span class="who">{who}</span>
      {text ? <LongText text={text} /> : <span class="word">No text.</span>}
    </div>
  );
}

function UserCalls({ batches = [], before }: { batches: Trial["user_calls"]; before: number }) {
  return batches
    .filter((batch) => batch.before === before)
    .map(({ text, calls, results }) => (
      <>
        {text && <MessageBubble who="User, unseen by the agent" kind="aside" text={text} />}
        {calls.map((call, nth) => (
          <ToolCall
            key={nth}
            call={call}
            result={results[nth]}
            effects={[]}
            blame={undefined}
            onlyHere={false}
            open={false}
            byUser
          />
        ))}
      </>
    ));
}

export function Conversation(props: ConversationProps) {
  const { transcript, reasoning = [], asides = [], call_effects = [], findings = [], pairs = [], otherCalls } = props;
  const { agent = "Agent", from = 0, to = transcript.length, openFrom = to, openTo = to } = props;
  const at = <T extends { index: number }>(notes: readonly T[], index: number) =>
    notes.filter((n) => n.index === index);
  const blamed = blameCalls(pairs, call_effects);
  const breaches = breachesOf(findings);
  const breachesAt = (index: number) =>
    breaches.filter(({ event }) => event === index).map((breach, nth) => <Breach key={nth} breach={breach} />);
  const entry = (message: RecordedMessage, index: number) => {
    if (message.role === "tool") {
      return (
        message.direct_response && <MessageBubble who="Tool, to the user" kind="agent" text={message.direct_response} />
      );
    }
    if (message.role !== "calls") {
      const user = message.role === "user";
      return <MessageBubble who={user ? "User" : agent} kind={user ? "user" : "agent"} text={message.text} />;
    }
    return message.calls.map((call, nth) => {
      const result = resultOf(transcript, index, nth);
      const resultIndex = result ? index + 1 + nth : -1;
      return (
        <>
          <ToolCall
            call={call}
            result={result}
            effects={at(call_effects, resultIndex).flatMap((each) => each.effects)}
            blame={blamed.get(resultIndex)}
            onlyHere={otherCalls?.has(callKey(call)) === false}
            open={index >= openFrom && index < openTo}
          />
          {breachesAt(resultIndex)}
        </>
      );
    });
  };
  return (
    <div class="stack conversation">
      {transcript.length === 0 && <p class="empty">The conversation never began.</p>}
      {transcript.map(
        (message, index) =>
          index >= from &&
          index < to && (
            <>
              <UserCalls batches={props.user_calls} before={index} />
              {at(reasoning, index).map(({ text }) => (
                <Collapsible key={text} summary="Reasoning">
                  <LongText text={text} />
                </Collapsible>
              ))}
              {at(asides, index).map(({ text }) => (
                <MessageBubble key={text} who={`${agent}, unseen by the user`} kind="aside" text={text} />
              ))}
              {entry(message, index)}
              {message.role !== "tool" && breachesAt(index)}
            </>
          ),
      )}
      {to >= transcript.length && <UserCalls batches={props.user_calls} before={transcript.length} />}
    </div>
  );
}
