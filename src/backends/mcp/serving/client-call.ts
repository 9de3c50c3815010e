// One call of a client's, from the client's side: it is the `Caller` that the tool's reports and questions go to.
import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  type InputRequiredResult,
  MissingRequiredClientCapabilityError,
} from "@modelcontextprotocol/server";
import { isJsonObject, isNumber, type Json, type JsonObject } from "../../../world/index.js";
import { validUnicode } from "../../arguments/limits.js";
import type { Caller, FullResult, Question, QuestionKind, QuestionRound } from "../../caller.js";
import { blockText, CANCEL_METHOD, LOG_METHOD, PROGRESS_METHOD } from "../client/index.js";
import { SESSIONLESS_REVISION } from "../server-config.js";
import { type ClientLink, LOG_LEVELS } from "./client-profile.js";

/** The revisions that brought the kinds of content which the first one lacks. */
const CONTENT_SINCE: Readonly<Record<string, string>> = { audio: "2025-03-26", resource_link: "2025-06-18" };

export type CallAnswer = CallToolResult | InputRequiredResult;

/** One `tools/call`. In 2026-07-28 a call takes one more for each round of questions. */
export interface CallRequest extends ClientLink {
  readonly id: Json;
  readonly name: string;
  /** The arguments as the client wrote them. */
  readonly written: unknown;
  readonly progressToken: Json | undefined;
  readonly requestState: unknown;
  readonly inputResponses: JsonObject;
}

/** What a call needs of the server that holds it. */
export interface CallHost {
  readonly resultBytes: number;
  /** Takes the client's answers, by the ids of our requests. Undefined stands for an error. */
  readonly awaited: Map<Json | undefined, (answer: Json | undefined) => void>;
  /** Gives the `requestState` that leads back to this call and round. */
  park(call: ClientCall, round: QuestionRound): string;
}

interface OpenRound {
  readonly round: QuestionRound;
  /** For a client of 2026-07-28. */
  readonly asking?: InputRequiredResult;
  settle(answers: JsonObject | undefined): void;
}

const answersAll = (answers: JsonObject, { questions }: QuestionRound): boolean =>
  Object.keys(questions).every((key) => Object.hasOwn(answers, key));

export class ClientCall implements Caller {
  readonly outcome: Promise<CallToolResult>;
  /** Answers that came with the first request, ahead of their questions. */
  #ready: JsonObject;
  /** Set while the client waits on `request`. */
  #deliver: ((answer: CallAnswer) => void) | undefined;
  #open: OpenRound | undefined;
  #kept: FullResult | undefined;
  #lastProgress = Number.NEGATIVE_INFINITY;
  #cancelled = false;

  constructor(
    private readonly host: CallHost,
    /** The latest. */
    public request: CallRequest,
    readonly resumes: QuestionRound | undefined,
    run: (caller: Caller) => Promise<CallToolResult>,
  ) {
    this.#ready = request.inputResponses;
    this.outcome = run(this).then((result) => this.#inFull(result));
  }

  get answers(): readonly QuestionKind[] {
    return this.#isModern || this.request.wayBack.send ? this.request.profile.answers : [];
  }

  get wantsProgress(): boolean {
    return this.request.progressToken !== undefined;
  }

  get logLevel(): string | undefined {
    return this.request.profile.logLevel;
  }

  get resultBytes(): number {
    return this.host.resultBytes;
  }

  get #isModern(): boolean {
    return this.request.profile.revision === SESSIONLESS_REVISION;
  }

  /** The answer to a request of this call: its result, or the next questions. */
  answer(request: CallRequest): Promise<CallAnswer> {
    this.request = request;
    this.#lastProgress = Number.NEGATIVE_INFINITY;
    return new Promise<CallAnswer>((resolve, reject) => {
      this.#deliver = resolve;
      this.outcome.then(resolve, reject);
      if (this.#open?.asking) this.#interrupt(this.#open.asking);
    });
  }

  isAsking(round: QuestionRound): boolean {
    return this.#open?.round === round;
  }

  /** Takes a retry's answers to `round`, if they are complete, and says whether the tool was still waiting for them. */
  take(round: QuestionRound, answers: JsonObject): boolean {
    if (!this.isAsking(round)) return false;
    if (answersAll(answers, round)) this.#open?.settle(answers);
    return true;
  }

  /** Lets the next call run, if the answers can as well be brought later. */
  giveWay(): void {
    if (this.#open?.asking && this.#open.round.resumable) this.#open.settle(undefined);
  }

  cancel(): void {
    this.#cancelled = true;
    this.#open?.settle(undefined);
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
    const lowest = this.logLevel ?? (this.#isModern ? undefined : "debug");
    if (typeof level !== "string" || !lowest || LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(lowest)) return;
    this.#send({ method: LOG_METHOD, params: { level, data, ...(typeof logger === "string" && { logger }) } });
  }

  async ask(round: QuestionRound, signal: AbortSignal): Promise<JsonObject | undefined> {
    const ready = this.#ready;
    this.#ready = {};
    if (answersAll(ready, round)) return ready;
    const { gone } = this.request.wayBack;
    // A client of 2026-07-28 holds no request open while it answers, so only one that is open can be hung up.
    const watched = this.#isModern ? [signal] : [signal, gone];
    if (this.#cancelled || signal.aborted || (this.#deliver && gone.aborted)) return undefined;
    const ids: string[] = [];
    return new Promise((resolve) => {
      const giveUp = (): void => settle(undefined);
      const settle = (answers: JsonObject | undefined): void => {
        this.#open = undefined;
        for (const each of watched) each.removeEventListener("abort", giveUp);
        for (const requestId of ids) {
          if (this.host.awaited.delete(requestId)) this.#send({ method: CANCEL_METHOD, params: { requestId } });
        }
        resolve(answers);
      };
      for (const each of watched) each.addEventListener("abort", giveUp);
      if (this.#isModern) return this.#askByResult(round, settle);
      this.#open = { round, settle };
      ids.push(...this.#askByRequests(round.questions, settle));
    });
  }

  keep(result: FullResult): void {
    this.#kept = result;
  }

  #askByResult(round: QuestionRound, settle: OpenRound["settle"]): void {
    const requestState = this.host.park(this, round);
    const asking = { resultType: "input_required", inputRequests: round.questions, requestState };
    this.#open = { round, settle, asking: asking as InputRequiredResult };
    this.#interrupt(asking as InputRequiredResult);
  }

  /** Gives the requests' ids. They are random, so that only the client that was asked can answer. */
  #askByRequests(questions: Readonly<Record<string, Question>>, settle: OpenRound["settle"]): string[] {
    const answers = new Map<string, Json>();
    return Object.entries(questions).map(([key, question], _, all) => {
      const id = randomUUID();
      this.host.awaited.set(id, (answer) => {
        if (answer === undefined) settle(undefined);
        else if (answers.set(key, answer).size === all.length) settle(Object.fromEntries(answers));
      });
      this.#send({ id, ...question });
      return id;
    });
  }

  #interrupt(asking: InputRequiredResult): void {
    this.#deliver?.(asking);
    this.#deliver = undefined;
  }

  #send(message: JsonObject): void {
    if (this.#deliver) this.request.wayBack.send?.({ jsonrpc: "2.0", ...message });
  }

  /** An episode may answer with another text than the tool's: a cut one, an injected fault, or the end. That stands. */
  #inFull(result: CallToolResult): CallToolResult {
    const [first] = result.content;
    const { text, content, structuredContent, lacking = [] } = this.#kept ?? {};
    this.#kept = undefined;
    if (text === undefined || first?.type !== "text" || validUnicode(first.text) !== validUnicode(text)) return result;
    if (this.#isModern && lacking.length > 0) {
      const requiredCapabilities = Object.fromEntries(lacking.map((kind) => [kind, {}]));
      throw new MissingRequiredClientCapabilityError({ requiredCapabilities }, first.text);
    }
    if (!content) return result;
    const { revision } = this.request.profile;
    const blocks = content.map((block) =>
      revision >= (CONTENT_SINCE[String(block.type)] ?? "") ? block : { type: "text", text: blockText(block) },
    );
    // Structured content came with 2025-06-18, and had to be an object until 2026-07-28.
    const fits = this.#isModern
      ? structuredContent !== undefined
      : revision >= "2025-06-18" && isJsonObject(structuredContent);
    const shown = blocks.length > 0 || fits ? blocks : result.content;
    return { ...result, content: shown, ...(fits && { structuredContent }) } as CallToolResult;
  }
}
