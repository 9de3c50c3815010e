// One tool call from an MCP client. It implements `Caller`, by sending the tool's progress, logs and questions to that
// client.
import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  type InputRequiredResult,
  MissingRequiredClientCapabilityError,
} from "@modelcontextprotocol/server";
import { isJsonObject, isNumber, type Json, type JsonObject } from "../../../world/index.js";
import { validUnicode } from "../../arguments/limits.js";
import type { Caller, FullResult, Question, QuestionKind, QuestionRound } from "../../caller.js";
import { blockText } from "../client/index.js";
import { CANCEL_METHOD, LOG_METHOD, PROGRESS_METHOD, SESSIONLESS_REVISION } from "../constants.js";
import { type ClientContext, LOG_LEVELS } from "./client-profile.js";

/** For each kind of content that the first revision lacks, the revision that introduced it. */
const CONTENT_SINCE: Readonly<Record<string, string>> = { audio: "2025-03-26", resource_link: "2025-06-18" };

export type CallAnswer = CallToolResult | InputRequiredResult;

/** One `tools/call` request. In 2026-07-28, each round of questions adds another request to the same call. */
export interface ToolCallRequest extends ClientContext {
  readonly id: Json;
  readonly name: string;
  /** The arguments as the client wrote them. */
  readonly args: unknown;
  readonly progressToken: Json | undefined;
  readonly requestState: unknown;
  readonly inputResponses: JsonObject;
}

/** What a call needs of the server that holds it. */
export interface CallHost {
  readonly maxResultBytes: number;
  /**
   * The callbacks for the client's answers, by the id of our request. They get undefined if the client answered with an
   * error.
   */
  readonly pendingQuestions: Map<Json | undefined, (answer: Json | undefined) => void>;
  /** Remembers a round of questions, and returns the `requestState` with which the client can resume it. */
  park(call: ClientCall, round: QuestionRound): string;
}

interface OpenRound {
  readonly round: QuestionRound;
  /** The result that carries the questions, for a client of 2026-07-28. */
  readonly inputRequired?: InputRequiredResult;
  settle(answers: JsonObject | undefined): void;
}

const answersAll = (answers: JsonObject, { questions }: QuestionRound): boolean =>
  Object.keys(questions).every((key) => Object.hasOwn(answers, key));

export class ClientCall implements Caller {
  readonly outcome: Promise<CallToolResult>;
  /** Answers that came with the first request, ahead of their questions. */
  #earlyAnswers: JsonObject;
  /** Answers `request`. It is set only while the client is waiting for that answer. */
  #deliver: ((answer: CallAnswer) => void) | undefined;
  #openRound: OpenRound | undefined;
  #fullResult: FullResult | undefined;
  #lastProgress = Number.NEGATIVE_INFINITY;
  #cancelled = false;

  constructor(
    private readonly host: CallHost,
    /** The most recent request of this call. */
    public request: ToolCallRequest,
    readonly resumedRound: QuestionRound | undefined,
    run: (caller: Caller) => Promise<CallToolResult>,
  ) {
    this.#earlyAnswers = request.inputResponses;
    this.outcome = run(this).then((result) => this.#withFullContent(result));
  }

  get questionKinds(): readonly QuestionKind[] {
    return this.#isSessionless || this.request.channel.send ? this.request.profile.questionKinds : [];
  }

  get wantsProgress(): boolean {
    return this.request.progressToken !== undefined;
  }

  get logLevel(): string | undefined {
    return this.request.profile.logLevel;
  }

  get maxResultBytes(): number {
    return this.host.maxResultBytes;
  }

  get #isSessionless(): boolean {
    return this.request.profile.revision === SESSIONLESS_REVISION;
  }

  /** Returns the answer to a request of this call: the tool's result, or its next questions. */
  answer(request: ToolCallRequest): Promise<CallAnswer> {
    this.request = request;
    this.#lastProgress = Number.NEGATIVE_INFINITY;
    return new Promise<CallAnswer>((resolve, reject) => {
      this.#deliver = resolve;
      this.outcome.then(resolve, reject);
      if (this.#openRound?.inputRequired) this.#replyInputRequired(this.#openRound.inputRequired);
    });
  }

  isAsking(round: QuestionRound): boolean {
    return this.#openRound?.round === round;
  }

  /**
   * Takes the answers to `round` from a follow-up request, if they are complete. Returns whether the tool was still
   * waiting for them.
   */
  takeAnswers(round: QuestionRound, answers: JsonObject): boolean {
    if (!this.isAsking(round)) return false;
    if (answersAll(answers, round)) this.#openRound?.settle(answers);
    return true;
  }

  /** Stops waiting for answers if a later request can bring them just as well, so that the next call can run. */
  yieldIfResumable(): void {
    if (this.#openRound?.inputRequired && this.#openRound.round.resumable) this.#openRound.settle(undefined);
  }

  cancel(): void {
    this.#cancelled = true;
    this.#openRound?.settle(undefined);
  }

  progress({ progress, total, message }: JsonObject): void {
    const { progressToken } = this.request;
    // Progress must rise, and a tool that is called again with answers may start over.
    if (progressToken === undefined || !isNumber(progress) || Number(progress) <= this.#lastProgress) return;
    this.#lastProgress = Number(progress);
    const optional = { ...(isNumber(total) && { total }), ...(typeof message === "string" && { message }) };
    this.#send({ method: PROGRESS_METHOD, params: { progressToken, progress, ...optional } });
  }

  log({ level, logger, data = null }: JsonObject): void {
    // Before 2026-07-28, a client that sets no level gets what the server chooses to send.
    const lowest = this.logLevel ?? (this.#isSessionless ? undefined : "debug");
    if (typeof level !== "string" || !lowest || LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(lowest)) return;
    this.#send({ method: LOG_METHOD, params: { level, data, ...(typeof logger === "string" && { logger }) } });
  }

  async ask(round: QuestionRound, signal: AbortSignal): Promise<JsonObject | undefined> {
    const early = this.#earlyAnswers;
    this.#earlyAnswers = {};
    if (answersAll(early, round)) return early;
    const { disconnected } = this.request.channel;
    // A client of 2026-07-28 has no request open while it works out its answers, so its disconnecting means nothing
    // then.
    const watched = this.#isSessionless ? [signal] : [signal, disconnected];
    if (this.#cancelled || signal.aborted || (this.#deliver && disconnected.aborted)) return undefined;
    const ids: string[] = [];
    return new Promise((resolve) => {
      const giveUp = (): void => settle(undefined);
      const settle = (answers: JsonObject | undefined): void => {
        this.#openRound = undefined;
        for (const each of watched) each.removeEventListener("abort", giveUp);
        for (const requestId of ids) {
          if (this.host.pendingQuestions.delete(requestId))
            this.#send({ method: CANCEL_METHOD, params: { requestId } });
        }
        resolve(answers);
      };
      for (const each of watched) each.addEventListener("abort", giveUp);
      if (this.#isSessionless) return this.#askByResult(round, settle);
      this.#openRound = { round, settle };
      ids.push(...this.#askByRequests(round.questions, settle));
    });
  }

  setFullResult(result: FullResult): void {
    this.#fullResult = result;
  }

  #askByResult(round: QuestionRound, settle: OpenRound["settle"]): void {
    const requestState = this.host.park(this, round);
    const inputRequired = { resultType: "input_required", inputRequests: round.questions, requestState };
    this.#openRound = { round, settle, inputRequired: inputRequired as InputRequiredResult };
    this.#replyInputRequired(inputRequired as InputRequiredResult);
  }

  /**
   * Sends each question as a request, and returns their ids. The ids are random, so that only the client that was asked
   * can answer.
   */
  #askByRequests(questions: Readonly<Record<string, Question>>, settle: OpenRound["settle"]): string[] {
    const answers = new Map<string, Json>();
    return Object.entries(questions).map(([key, question], _, all) => {
      const id = randomUUID();
      this.host.pendingQuestions.set(id, (answer) => {
        if (answer === undefined) settle(undefined);
        else if (answers.set(key, answer).size === all.length) settle(Object.fromEntries(answers));
      });
      this.#send({ id, ...question });
      return id;
    });
  }

  #replyInputRequired(inputRequired: InputRequiredResult): void {
    this.#deliver?.(inputRequired);
    this.#deliver = undefined;
  }

  #send(message: JsonObject): void {
    if (this.#deliver) this.request.channel.send?.({ jsonrpc: "2.0", ...message });
  }

  /**
   * Adds the tool's full content to the episode's text result. If the episode answered with other text (a cut result,
   * an injected fault, or the episode's end), that answer is kept as it is.
   */
  #withFullContent(result: CallToolResult): CallToolResult {
    const [first] = result.content;
    const { text, content, structuredContent, missingCapabilities = [] } = this.#fullResult ?? {};
    this.#fullResult = undefined;
    if (text === undefined || first?.type !== "text" || validUnicode(first.text) !== validUnicode(text)) return result;
    if (this.#isSessionless && missingCapabilities.length > 0) {
      const requiredCapabilities = Object.fromEntries(missingCapabilities.map((kind) => [kind, {}]));
      throw new MissingRequiredClientCapabilityError({ requiredCapabilities }, first.text);
    }
    if (!content) return result;
    const { revision } = this.request.profile;
    const blocks = content.map((block) =>
      revision >= (CONTENT_SINCE[String(block.type)] ?? "") ? block : { type: "text", text: blockText(block) },
    );
    // Structured content came with 2025-06-18, and had to be an object until 2026-07-28.
    const sendsStructured = this.#isSessionless
      ? structuredContent !== undefined
      : revision >= "2025-06-18" && isJsonObject(structuredContent);
    const sentBlocks = blocks.length > 0 || sendsStructured ? blocks : result.content;
    return { ...result, content: sentBlocks, ...(sendsStructured && { structuredContent }) } as CallToolResult;
  }
}
