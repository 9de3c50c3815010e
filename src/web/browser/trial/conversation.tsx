import { counted } from "../../../report/numbers.js";
import type { RecordedMessage, Trial } from "../../../runs/index.js";
import type { Effect } from "../../../world/effect.js";
import { type RecordPair, rowOf, same } from "../../record-pairs.js";
import { Badge } from "../parts/badge.js";
import { Fold } from "../parts/layout.js";
import { Code, LongText } from "../parts/text.js";
import { EffectCard } from "./records.js";

type Call = Extract<RecordedMessage, { role: "calls" }>["calls"][number];
type Result = Extract<RecordedMessage, { role: "tool" }>;

interface ConversationProps
  extends Pick<Trial, "transcript">,
    Partial<Pick<Trial, "reasoning" | "asides" | "call_effects">> {
  readonly pairs?: readonly RecordPair[];
  /** What to call the agent. */
  readonly agent?: string;
  /** Calls from this index of the transcript on are unfolded. Default: none. */
  readonly openFrom?: number | undefined;
}

interface CallProps {
  readonly call: Call;
  readonly result: Result | undefined;
  readonly effects: readonly Effect[];
  readonly pairs: readonly RecordPair[];
  readonly open: boolean;
}

const GIST = 160;

function wrote(effect: Effect, { table, key, effect: left }: RecordPair): boolean {
  if (!left || effect.table !== table || !same(effect.key, key)) return false;
  return key !== null || same(rowOf(effect), rowOf(left));
}

function ToolCall({ call, result, effects, pairs, open }: CallProps) {
  const written = call.raw_arguments ?? JSON.stringify(call.arguments);
  const faulty = pairs.find(
    (pair) => ["wrong", "extra"].includes(pair.status) && effects.some((one) => wrote(one, pair)),
  );
  const summary = (
    <>
      <code class="name">{call.name}</code>
      <code class="gist grow">{written === "{}" ? "" : written.slice(0, GIST)}</code>
      {result?.error && <Badge status="system_error">Refused</Badge>}
      {faulty && <Badge status={faulty.status}>{faulty.status === "wrong" ? "Wrong effect" : "Extra effect"}</Badge>}
      {!faulty && effects.length > 0 && <span class="badge plain">{counted(effects.length, "effect")}</span>}
    </>
  );
  return (
    <Fold class="call" summary={summary} open={open}>
      <h3>Arguments</h3>
      <Code text={written} />
      {result ? <h3>{result.error ? `Refused: ${result.error}` : "Result"}</h3> : <h3>Not run</h3>}
      {result && <Code text={result.content} />}
      {effects.length > 0 && <h3>Effects</h3>}
      {effects.map((effect, at) => (
        <EffectCard key={at} effect={effect} />
      ))}
    </Fold>
  );
}

function Speech({ who, kind, text }: { who: string; kind: string; text: string }) {
  return (
    <div class={`speech ${kind}`}>
      <span class="who">{who}</span>
      {text ? <LongText text={text} /> : <span class="word">No text.</span>}
    </div>
  );
}

export function Conversation(props: ConversationProps) {
  const {
    transcript,
    reasoning = [],
    asides = [],
    call_effects = [],
    pairs = [],
    agent = "Agent",
    openFrom = transcript.length,
  } = props;
  const at = <T extends { index: number }>(notes: readonly T[], index: number) =>
    notes.filter((n) => n.index === index);
  // Results follow their batch in order. Ids can't be relied on: a model may repeat them.
  const resultOf = (batch: number, nth: number): Result | undefined => {
    const following = transcript.slice(batch + 1, batch + 2 + nth);
    return following.every((each) => each.role === "tool") ? following[nth] : undefined;
  };
  const entry = (message: RecordedMessage, index: number) => {
    if (message.role === "tool") {
      return message.direct_response && <Speech who="Tool, to the user" kind="agent" text={message.direct_response} />;
    }
    if (message.role !== "calls") {
      const user = message.role === "user";
      return <Speech who={user ? "User" : agent} kind={user ? "user" : "agent"} text={message.text} />;
    }
    return message.calls.map((call, nth) => {
      const result = resultOf(index, nth);
      const effects = result ? at(call_effects, index + 1 + nth).flatMap((each) => each.effects) : [];
      return (
        <ToolCall key={nth} call={call} result={result} effects={effects} pairs={pairs} open={index >= openFrom} />
      );
    });
  };
  return (
    <div class="stack conversation">
      {transcript.length === 0 && <p class="empty">The conversation never began.</p>}
      {transcript.map((message, index) => (
        <>
          {at(reasoning, index).map(({ text }) => (
            <Fold key={text} summary="Reasoning">
              <LongText text={text} />
            </Fold>
          ))}
          {at(asides, index).map(({ text }) => (
            <Speech key={text} who={`${agent}, unseen by the user`} kind="aside" text={text} />
          ))}
          {entry(message, index)}
        </>
      ))}
    </div>
  );
}
