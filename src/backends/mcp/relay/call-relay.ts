// One call of an agent's, from the server's side: what the server reports and asks goes to the caller, within limits.
import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/client";
import type { AskedQuestion } from "../../../events/index.js";
import { jsonBytes } from "../../../files/index.js";
import { type Json, type JsonObject, objectOf, ownValue, stringifyJson } from "../../../world/index.js";
import { type Caller, QUESTION_KINDS, type Question, type QuestionKind, type QuestionRound } from "../../caller.js";
import type { Secrets } from "../../secrets.js";
import { type CallListener, type McpConnection, type McpToolResult, toolResult } from "../client/index.js";
import { type Relayed, SESSIONLESS_REVISION } from "../server-config.js";
import { kindOf, readAnswer, type SchemaCheck } from "./answers.js";
import { forCaller, fullContent } from "./sanitize.js";

const MAX_NOTIFICATIONS = 1000;
/** For one call's notifications together, and for one round of questions. */
const MAX_RELAYED_BYTES = 2 ** 20;
const MAX_QUESTIONS = 64;
const RECORDED_QUESTION_LENGTH = 2000;
/** A server of 2026-07-28 may ask for nothing but another try. */
const MAX_EMPTY_ROUNDS = 10;
const EMPTY_ROUND_MS = 250;

/** What the calls of one episode to one server share. */
export interface RelayRules {
  readonly relayed: readonly Relayed[];
  readonly secrets: Secrets;
  /** How long the caller may take over all the answers of one call. */
  readonly answerMs: number;
  readonly misfit: SchemaCheck;
  /** Counts what the agent sends the server, and says whether that is still within the limit. */
  mayWrite(value: JsonObject): boolean;
}

/** The `capabilities` that invite those questions. */
export const capabilitiesFor = (relayed: readonly Relayed[]): JsonObject =>
  Object.fromEntries(QUESTION_KINDS.filter((kind) => relayed.includes(kind)).map((kind) => [kind, {}]));

const refusal = (reason: string, code = ProtocolErrorCode.InvalidRequest): ProtocolError =>
  new ProtocolError(code, `The tool's question got no answer: ${reason}.`);

export class CallRelay implements CallListener {
  /** For the episode's log. */
  readonly asked: AskedQuestion[] = [];
  readonly wantsProgress: boolean;
  private readonly lacking = new Set<QuestionKind>();
  private readonly notified = { count: 0, bytes: 0 };
  private questionCount = 0;
  private waited = 0;
  private waitingSince: number | undefined;
  /** Questions that a server sends together take turns. */
  private turn: Promise<unknown> = Promise.resolve();

  /** Without a caller, notifications are dropped and questions are refused. */
  constructor(
    private readonly connection: McpConnection,
    private readonly rules: RelayRules,
    private readonly caller: Caller | undefined,
  ) {
    this.wantsProgress = rules.relayed.includes("progress") && caller?.wantsProgress === true;
  }

  get waitedMs(): number {
    return this.waited + (this.waitingSince === undefined ? 0 : performance.now() - this.waitingSince);
  }

  /** Rejects only as `McpConnection.callTool` does. */
  async call(name: string, args: JsonObject): Promise<McpToolResult> {
    const { caller, connection, rules } = this;
    const answer = await (connection.revision === SESSIONLESS_REVISION
      ? this.callInRounds(name, args)
      : connection.callTool(name, args, undefined, { listener: this }));
    if (answer.rpcError?.code === ProtocolErrorCode.MissingRequiredClientCapability) {
      const required = objectOf(objectOf(answer.rpcError.data).requiredCapabilities);
      for (const kind of QUESTION_KINDS) if (required[kind]) this.mayAsk(kind);
    }
    caller?.keep({
      text: rules.secrets.blot(answer.text),
      ...fullContent(answer, rules.secrets, caller.resultBytes),
      lacking: answer.isError ? [...this.lacking] : undefined,
    });
    return answer;
  }

  notify(kind: "progress" | "log", params: JsonObject): void {
    const { caller, rules, notified } = this;
    if (!caller || (kind === "log" && !rules.relayed.includes("logs")) || ++notified.count > MAX_NOTIFICATIONS) return;
    const shown = forCaller(params, rules.secrets, MAX_RELAYED_BYTES - notified.bytes);
    if (!shown) return;
    notified.bytes += jsonBytes(shown);
    caller[kind](shown);
  }

  async ask(question: Question, signal: AbortSignal): Promise<JsonObject> {
    const key = kindOf(question) ?? "question";
    this.count(1);
    const answers = this.turn.then(() => this.askRound({ questions: { [key]: question } }, signal));
    this.turn = answers.catch(() => {});
    return (await answers)[key] as JsonObject;
  }

  /** In 2026-07-28 a tool returns its questions, and is called again with the answers. */
  private async callInRounds(name: string, args: JsonObject): Promise<McpToolResult> {
    const { caller, connection, rules } = this;
    const _meta = {
      [CLIENT_CAPABILITIES_META_KEY]: capabilitiesFor(rules.relayed.filter((kind) => this.isDeclared(kind))),
      ...(caller?.logLevel && rules.relayed.includes("logs") && { [LOG_LEVEL_META_KEY]: caller.logLevel }),
    };
    let round = caller?.resumes;
    let emptyRounds = 0;
    for (;;) {
      let inputResponses: JsonObject | undefined;
      try {
        const size = Object.keys(round?.questions ?? {}).length;
        this.count(size);
        if (round && size > 0) inputResponses = await this.askRound(round, connection.lost);
        else if (round && ++emptyRounds > MAX_EMPTY_ROUNDS) throw refusal("it only asks to be called again");
        else if (round) await sleep(EMPTY_ROUND_MS);
      } catch (error) {
        connection.lost.throwIfAborted();
        if (!(error instanceof ProtocolError)) throw error;
        return toolResult({ error: { code: error.code, message: error.message } });
      }
      const params = { _meta, ...(inputResponses && { inputResponses }), ...round?.resumable };
      const answer = await connection.callTool(name, args, undefined, { listener: this, params });
      if (answer.result?.resultType !== "input_required") return answer;
      round = roundIn(answer.result);
    }
  }

  private count(questions: number): void {
    this.questionCount += questions;
    if (this.questionCount > MAX_QUESTIONS) throw refusal(`a call may ask ${MAX_QUESTIONS} questions`);
  }

  /** The checked answers. Rejects with the refusal that the server is to get. */
  private async askRound(round: QuestionRound, signal: AbortSignal): Promise<JsonObject> {
    const { caller, rules } = this;
    const shown = forCaller(round, rules.secrets, MAX_RELAYED_BYTES);
    if (!shown) throw refusal("it is too large to pass on, or holds a secret");
    const entries = Object.entries(shown.questions).map(([key, question]) => ({
      key,
      question,
      log: this.log(question),
    }));
    const unfit = entries.filter(({ question }) => !this.mayAsk(kindOf(question)));
    if (!caller || unfit.length > 0) {
      throw refusal(`the caller does not take ${unfit[0]?.question.method}`, ProtocolErrorCode.MethodNotFound);
    }
    const written = await this.waitFor(caller, { ...round, questions: shown.questions }, signal);
    if (!written) throw refusal("the caller gave none");
    const answers: [string, JsonObject][] = [];
    for (const { key, question } of entries) {
      const answer = await readAnswer(question, ownValue(written, key) as Json, rules.misfit);
      if (typeof answer === "string") throw refusal(`the caller's was not valid (${answer})`);
      if (!rules.mayWrite(answer)) throw refusal("the episode has sent this server as much as it may");
      answers.push([key, answer]);
    }
    for (const [at, { log }] of entries.entries()) log.answer = stringifyJson(answers[at]?.[1]);
    return Object.fromEntries(answers);
  }

  private async waitFor(caller: Caller, round: QuestionRound, signal: AbortSignal): Promise<JsonObject | undefined> {
    if (signal.aborted) return undefined;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, Math.max(0, this.rules.answerMs - this.waited));
    signal.addEventListener("abort", abort);
    this.waitingSince = performance.now();
    try {
      return await caller.ask(round, stop.signal);
    } finally {
      this.waited = this.waitedMs;
      this.waitingSince = undefined;
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }

  private log({ method, params }: Question): { method: string; question: string; answer?: string } {
    const entry = { method: method.slice(0, 100), question: stringifyJson(params).slice(0, RECORDED_QUESTION_LENGTH) };
    this.asked.push(entry);
    return entry;
  }

  private isDeclared(kind: Relayed): boolean {
    return this.caller?.answers.some((declared) => declared === kind) ?? false;
  }

  /** Notes what the caller would only have had to declare. */
  private mayAsk(kind: QuestionKind | undefined): boolean {
    if (!kind || !this.rules.relayed.includes(kind)) return false;
    if (!this.isDeclared(kind)) this.lacking.add(kind);
    return this.isDeclared(kind);
  }
}

function roundIn({ inputRequests, requestState }: JsonObject): QuestionRound {
  const questions = Object.entries(objectOf(inputRequests)).map(([key, request]) => {
    const { method, params } = objectOf(request);
    return [key, { method: typeof method === "string" ? method : "", params: objectOf(params) }];
  });
  return {
    questions: Object.fromEntries(questions),
    resumable: typeof requestState === "string" ? { requestState } : {},
  };
}
