// Decides what the user answers to a message that has been read. The scripted user and the guided user both follow it.
// A misreading should cost the agent a turn and never the verdict. So the user stays by default, and its goodbye ends
// nothing until the agent has answered with its own.
import type { Event, MessageEvent, OfferAnswer } from "../events/index.js";
import type { Fact, LaterRequest, Offer, UserBrief, UserReply } from "./actors.js";
import { currentlyRelevant, type MessageReading } from "./reading/index.js";
import { LINES, type Line } from "./stock-lines.js";

/** The user leaves at this many messages in a row that ask nothing, with no tool call between them. */
const MAX_IDLE_MESSAGES = 3;

/** The entry in `told` that marks a reply to a message that neither asked nor offered anything. */
const IDLE = "idle";

/** One piece of a reply. `name` is what the log calls it. */
interface ReplyPart {
  readonly name: string;
  readonly text: string;
  /** The id by which a later request's `after` refers to this part. */
  readonly id?: string | undefined;
  readonly answer?: OfferAnswer | undefined;
}

const isReply = (event: Event): event is MessageEvent => event.kind === "message" && event.by === "user";

/** Decides the user's next reply from the log, whose last event must be the agent's message. */
export class Script {
  private readonly replies: readonly MessageEvent[];
  private readonly told = new Set<string>();
  /** The user's replies since the agent's last tool call. */
  private readonly sinceCall: readonly MessageEvent[];
  private readonly hasCalled: boolean;
  /** The facts that the user can tell by now. */
  private readonly facts: readonly Fact[];

  constructor(
    private readonly brief: UserBrief,
    events: readonly Event[],
  ) {
    const lastCall = events.findLastIndex(({ kind }) => kind !== "message");
    this.replies = events.slice(1).filter(isReply);
    for (const { told = [] } of this.replies) for (const name of told) this.told.add(name);
    this.sinceCall = events.slice(Math.max(lastCall, 1)).filter(isReply);
    this.hasCalled = lastCall >= 0;
    this.facts = currentlyRelevant(brief.facts, events);
  }

  answer(reading: MessageReading): UserReply {
    const { asked, touched, retry, wantsGoAhead, hasUnmatchedQuestion, intent } = reading;
    const offers = reading.offers.filter((offer) => reading.proposed.includes(offer) || !this.isAnswered(offer));
    const facts = this.facts.filter((fact) => asked.includes(fact) || (touched.includes(fact) && this.isNew(fact)));
    const parts = [...offers.map((offer) => this.offerPart(offer)), ...facts.map((fact) => this.factPart(fact))];
    if (retry && offers.length === 0) parts.unshift(...this.lastAnswer());
    // A flood gets no go-ahead, which would sound like a yes to whatever offer was hidden among the figures.
    if (reading.flooded && intent.kind !== "closing")
      return this.say([...parts, ...this.triggeredRequests(parts), this.line("overwhelmed")]);
    if (parts.length > 0) {
      const goAhead = wantsGoAhead && offers.length === 0 && !facts.some((fact) => fact.hidden && this.isNew(fact));
      const reply = this.say([...parts, ...this.triggeredRequests(parts), ...(goAhead ? [this.line("goAhead")] : [])]);
      const unasked = asked.length === 0 && reading.proposed.length === 0 && !retry;
      return { ...reply, free: unasked || this.followsCall() };
    }
    if (hasUnmatchedQuestion) return this.volunteer();
    if (intent.kind === "asking") return this.say([this.line("goAhead")]);
    return this.answerStatement(reading);
  }

  /**
   * Returns the next request that the user has yet to make. They come one at a time, since each may concern the one
   * before.
   */
  laterRequest(): UserReply | undefined {
    const next = this.untoldLater()[0];
    return next && this.say([this.laterPart(next)]);
  }

  private answerStatement({ intent }: MessageReading): UserReply {
    // "Thanks for writing! Let me know if you have questions." closes nothing when nothing has happened yet.
    const greets = intent.onlyCourtesy && !this.hasCalled && this.replies.length === 0;
    const closes = intent.kind === "closing" && !greets;
    const hasLeft = this.sinceCall.at(-1)?.told?.includes("line:goodbye") === true;
    if (hasLeft && intent.kind !== "working") {
      const tooManyIdle = this.countIdleReplies(this.sinceCall.slice(0, -1)) + 1 >= MAX_IDLE_MESSAGES;
      if (tooManyIdle || intent.kind !== "remark" || intent.onlyCourtesy) return { text: "", stop: true, free: true };
    }
    const leaves = closes || this.countIdleReplies(this.sinceCall) + 1 >= MAX_IDLE_MESSAGES;
    const later = leaves || intent.kind === "report" ? this.laterRequest() : undefined;
    if (later) return later;
    if (leaves) return { ...this.say([this.line("goodbye")]), stop: true };
    return { ...this.say([this.line("goAhead")]), told: ["line:goAhead", IDLE] };
  }

  /** Counts the replies at the end of the list that answered a message with no question and no offer. */
  private countIdleReplies(replies: readonly MessageEvent[]): number {
    return replies.length - 1 - replies.findLastIndex(({ told }) => !told?.includes(IDLE));
  }

  private followsCall(): boolean {
    return this.hasCalled && this.sinceCall.length === 0;
  }

  /** Answers a question that matched no fact, by telling the next fact that is neither hidden nor told yet. */
  private volunteer(): UserReply {
    const fact = this.facts.find((each) => !each.hidden && this.isNew(each));
    if (!fact) return { ...this.say([this.line("unmatched")]), unmatched: true, free: this.followsCall() };
    const part = this.factPart(fact);
    return { ...this.say([part, ...this.triggeredRequests([part]), this.line("unsure")]), unmatched: true };
  }

  /** The facts and offers of the last reply that had any. */
  private lastAnswer(): ReplyPart[] {
    const all = [
      ...(this.brief.offers ?? []).map((offer) => this.offerPart(offer)),
      ...this.brief.facts.map((fact) => this.factPart(fact)),
    ];
    const partsOf = ({ told = [] }: MessageEvent): ReplyPart[] => all.filter(({ name }) => told.includes(name));
    return this.replies.map(partsOf).findLast((parts) => parts.length > 0) ?? [];
  }

  /**
   * The later requests that these parts trigger. They go in the same reply, so that small talk can't change when they
   * come.
   */
  private triggeredRequests(parts: readonly ReplyPart[]): ReplyPart[] {
    const follows = ({ after }: LaterRequest): boolean => after !== undefined && parts.some(({ id }) => id === after);
    return this.untoldLater()
      .filter(follows)
      .map((request) => this.laterPart(request));
  }

  private untoldLater(): LaterRequest[] {
    return (this.brief.later ?? []).filter((_, index) => !this.told.has(`later:${index}`));
  }

  private isNew(fact: Fact): boolean {
    return !this.told.has(this.factPart(fact).name);
  }

  private isWithdrawn({ id }: Offer): boolean {
    return (this.brief.later ?? []).some(({ withdraws }, index) => withdraws === id && this.told.has(`later:${index}`));
  }

  private isAnswered(offer: Offer): boolean {
    return this.told.has(`offer:${offer.id}`) || this.isWithdrawn(offer);
  }

  private factPart(fact: Fact): ReplyPart {
    return { name: `fact:${this.brief.facts.indexOf(fact)}`, text: fact.say, id: fact.id };
  }

  private offerPart(offer: Offer): ReplyPart {
    const { id, say, consent } = offer;
    const withdrawn = this.isWithdrawn(offer);
    const text = withdrawn ? this.line("withdrawn").text : say;
    return { name: `offer:${id}`, text, id, answer: { offer: id, consent: consent && !withdrawn } };
  }

  private laterPart(request: LaterRequest): ReplyPart {
    const { say, withdraws } = request;
    const answer = withdraws === undefined ? undefined : { offer: withdraws, consent: false };
    return { name: `later:${this.brief.later?.indexOf(request)}`, text: say, answer };
  }

  private line(line: Line): ReplyPart {
    return { name: `line:${line}`, text: LINES[this.brief.language ?? "en"][line] };
  }

  private say(parts: readonly ReplyPart[]): UserReply {
    const answers = parts.map(({ answer }) => answer).filter((answer) => answer !== undefined);
    return {
      text: [...new Set(parts.map(({ text }) => text))].join(" "),
      stop: false,
      told: parts.map(({ name }) => name),
      ...(answers.length > 0 && { answers }),
      free: true,
    };
  }
}
