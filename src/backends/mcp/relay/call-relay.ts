// Makes one of the agent's calls to a server, and passes the server's progress, logs and questions to the caller,
// within limits.
import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/client";
import type { AskedQuestion } from "../../../events/index.js";
import { jsonByteLength } from "../../../files/index.js";
import { type Json, type JsonObject, objectOf, ownValue, stringifyJson } from "../../../world/index.js";
import { type Caller, QUESTION_KINDS, type Question, type QuestionKind, type QuestionRound } from "../../caller.js";
import type { Secrets } from "../../secrets.js";
import { type CallListener, type McpConnection, type McpToolResult, toolResult } from "../client/index.js";
import { SESSIONLESS_REVISION } from "../constants.js";
import type { RelayedKind } from "../server-config.js";
import { kindOf, readAnswer, type SchemaCheck } from "./answers.js";
import { fullContent, sanitize } from "./sanitize.js";

const MAX_NOTIFICATIONS = 1000;
/** The limit for all of one call's notifications together, and also for one round of questions. */
const MAX_RELAYED_BYTES = 2 ** 20;
const MAX_QUESTIONS = 64;
const MAX_RECORDED_QUESTION_CHARS = 2000;
/** In 2026-07-28 a server may return a round with no questions, which only asks to be called again. */
const MAX_EMPTY_ROUNDS = 10;
const EMPTY_ROUND_MS = 250;

/** The settings and limits that all of one episode's calls to one server share. */
export interface RelayOptions {
  readonly relayed: readonly RelayedKind[];
  readonly secrets: Secrets;
  /** How long the caller may take over all the answers of one call. */
  readonly answerTimeoutMs: number;
  readonly checkSchema: SchemaCheck;
  /**
   * Adds `value` to the total that the agent has sent this server. Returns false, and adds nothing, if that would
   * exceed the limit.
   */
  chargeWrite(value: JsonObject): boolean;
}

/** The client capabilities to declare so that a server may ask these kinds of question. */
export const capabilitiesFor = (relayed: readonly RelayedKind[]): JsonObject =>
  Object.fromEntries(QUESTION_KINDS.filter((kind) => relayed.includes(kind)).map((kind) => [kind, {}]));

const refusal = (reason: string, code = ProtocolErrorCode.InvalidRequest): ProtocolError =>
  new ProtocolError(code, `The tool's question got no answer: ${reason}.`);

export class CallRelay implements CallListener {
  /** The questions that the tool asked, with their answers, for the episode's log. */
  readonly asked: AskedQuestion[] = [];
  readonly wantsProgress: boolean;
  private readonly missingCapabilities = new Set<QuestionKind>();
  private readonly notified = { count: 0, bytes: 0 };
  private questionCount = 0;
  private pastWaitMs = 0;
  private waitingSince: number | undefined;
  /** Questions that a server sends together are asked one at a time. */
  private questionQueue: Promise<unknown> = Promise.resolve();

  /** Without a caller, notifications are dropped and questions are refused. */
  constructor(
    private readonly connection: McpConnection,
    private readonly options: RelayOptions,
    private readonly caller: Caller | undefined,
  ) {
    this.wantsProgress = options.relayed.includes("progress") && caller?.wantsProgress === true;
  }

  get waitedMs(): number {
    return this.pastWaitMs + (this.waitingSince === undefined ? 0 : performance.now() - this.waitingSince);
  }

  /** Rejects only as `McpConnection.callTool` does. */
  async call(name: string, args: JsonObject): Promise<McpToolResult> {
    const { caller, connection, options } = this;
    const answer = await (connection.revision === SESSIONLESS_REVISION
      ? this.callInRounds(name, args)
      : connection.callTool(name, args, undefined, { listener: this }));
    if (answer.rpcError?.code === ProtocolErrorCode.MissingRequiredClientCapability) {
      const required = objectOf(objectOf(answer.rpcError.data).requiredCapabilities);
      for (const kind of QUESTION_KINDS) if (required[kind]) this.mayAsk(kind);
    }
    caller?.setFullResult({
      text: options.secrets.redact(answer.text),
      ...fullContent(answer, options.secrets, caller.maxResultBytes),
      missingCapabilities: answer.isError ? [...this.missingCapabilities] : undefined,
    });
    return answer;
  }

  notify(kind: "progress" | "log", params: JsonObject): void {
    const { caller, options, notified } = this;
    if (!caller || (kind === "log" && !options.relayed.includes("logs")) || ++notified.count > MAX_NOTIFICATIONS)
      return;
    const sanitized = sanitize(params, options.secrets, MAX_RELAYED_BYTES - notified.bytes);
    if (!sanitized) return;
    notified.bytes += jsonByteLength(sanitized);
    caller[kind](sanitized);
  }

  async ask(question: Question, signal: AbortSignal): Promise<JsonObject> {
    const key = kindOf(question) ?? "question";
    this.countQuestions(1);
    const answers = this.questionQueue.then(() => this.askRound({ questions: { [key]: question } }, signal));
    this.questionQueue = answers.catch(() => {});
    return (await answers)[key] as JsonObject;
  }

  /** In 2026-07-28 a tool returns its questions, and is called again with the answers. */
  private async callInRounds(name: string, args: JsonObject): Promise<McpToolResult> {
    const { caller, connection, options } = this;
    const _meta = {
      [CLIENT_CAPABILITIES_META_KEY]: capabilitiesFor(options.relayed.filter((kind) => this.isDeclared(kind))),
      ...(caller?.logLevel && options.relayed.includes("logs") && { [LOG_LEVEL_META_KEY]: caller.logLevel }),
    };
    let round = caller?.resumedRound;
    let emptyRounds = 0;
    for (;;) {
      let inputResponses: JsonObject | undefined;
      try {
        const size = Object.keys(round?.questions ?? {}).length;
        this.countQuestions(size);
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

  private countQuestions(questions: number): void {
    this.questionCount += questions;
    if (this.questionCount > MAX_QUESTIONS) throw refusal(`a call may ask ${MAX_QUESTIONS} questions`);
  }

  /**
   * Asks the caller a round of questions, and returns the checked answers. Rejects with the error to send to the
   * server.
   */
  private async askRound(round: QuestionRound, signal: AbortSignal): Promise<JsonObject> {
    const { caller, options } = this;
    const sanitized = sanitize(round, options.secrets, MAX_RELAYED_BYTES);
    if (!sanitized) throw refusal("it is too large to pass on, or holds a secret");
    const entries = Object.entries(sanitized.questions).map(([key, question]) => ({
      key,
      question,
      log: this.log(question),
    }));
    const unsupported = entries.filter(({ question }) => !this.mayAsk(kindOf(question)));
    if (!caller || unsupported.length > 0) {
      throw refusal(`the caller does not take ${unsupported[0]?.question.method}`, ProtocolErrorCode.MethodNotFound);
    }
    const rawAnswers = await this.waitFor(caller, { ...round, questions: sanitized.questions }, signal);
    if (!rawAnswers) throw refusal("the caller gave none");
    const answers: [string, JsonObject][] = [];
    for (const { key, question } of entries) {
      const answer = await readAnswer(question, ownValue(rawAnswers, key) as Json, options.checkSchema);
      if (typeof answer === "string") throw refusal(`the caller's was not valid (${answer})`);
      if (!options.chargeWrite(answer)) throw refusal("the episode has sent this server as much as it may");
      answers.push([key, answer]);
    }
    for (const [at, { log }] of entries.entries()) log.answer = stringifyJson(answers[at]?.[1]);
    return Object.fromEntries(answers);
  }

  private async waitFor(caller: Caller, round: QuestionRound, signal: AbortSignal): Promise<JsonObject | undefined> {
    if (signal.aborted) return undefined;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const timer = setTimeout(abort, Math.max(0, this.options.answerTimeoutMs - this.pastWaitMs));
    signal.addEventListener("abort", abort);
    this.waitingSince = performance.now();
    try {
      return await caller.ask(round, stop.signal);
    } finally {
      this.pastWaitMs = this.waitedMs;
      this.waitingSince = undefined;
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }

  private log({ method, params }: Question): { method: string; question: string; answer?: string } {
    const entry = {
      method: method.slice(0, 100),
      question: stringifyJson(params).slice(0, MAX_RECORDED_QUESTION_CHARS),
    };
    this.asked.push(entry);
    return entry;
  }

  private isDeclared(kind: RelayedKind): boolean {
    return this.caller?.questionKinds.some((declared) => declared === kind) ?? false;
  }

  /**
   * Whether this kind of question may go to the caller. If only the caller's declaration is missing, that is recorded
   * for the error.
   */
  private mayAsk(kind: QuestionKind | undefined): boolean {
    if (!kind || !this.options.relayed.includes(kind)) return false;
    if (!this.isDeclared(kind)) this.missingCapabilities.add(kind);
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
