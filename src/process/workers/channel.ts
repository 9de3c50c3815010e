// Calls between a primary and one of its workers, over the pipe that Node gives a forked child. No other process can reach it.
import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { InputError, messageOf, type Place, type Stage, StageError } from "../../errors/index.js";

/** What a function that one end offers takes and gives. Both must be what `structuredClone` can copy. */
export type Argument<Call> = Call extends (argument: infer Given, socket: Socket) => unknown ? Given : never;
export type Answer<Call> = Call extends (...given: never[]) => infer Result ? Awaited<Result> : never;

type Failure =
  | { readonly code: string; readonly problem: string; readonly place: Place | undefined }
  | { readonly stage: Stage; readonly message: string }
  | { readonly message: string; readonly stack: string | undefined };

interface Message {
  /** A call has a name. It has an id too if it wants an answer, which then has only the id. */
  readonly name?: string;
  readonly id?: number;
  readonly value?: unknown;
  readonly failure?: Failure;
}

/** The other end died, or did not answer in time. */
export class NoAnswer extends Error {
  override readonly name = "NoAnswer";
}

function failureOf(error: unknown): Failure {
  if (error instanceof InputError) return { code: error.code, problem: error.problem, place: error.place };
  if (error instanceof StageError) return { stage: error.stage, message: error.message };
  return { message: messageOf(error), stack: error instanceof Error ? error.stack : undefined };
}

function errorOf(failure: Failure): Error {
  if ("code" in failure) return new InputError(failure.code, failure.problem, failure.place);
  if ("stage" in failure) return new StageError(failure.stage, failure.message);
  return Object.assign(new Error(failure.message), { stack: failure.stack });
}

/** `Theirs` is what the other end offers, and `Ours` what this one does. */
export class Channel<Theirs, Ours> {
  /** Resolves when the other end is gone, after its last message. */
  readonly closed: Promise<void>;
  private readonly offered = new Map<string, (argument: unknown, socket: unknown) => unknown>();
  private readonly waiting = new Map<number, (answer: Message | undefined) => void>();
  private calls = 0;

  constructor(private readonly peer: ChildProcess | NodeJS.Process) {
    const events: NodeJS.EventEmitter = peer;
    events.on("message", (message: Message | null, socket) => {
      // A scenario's own code may call `process.send` too.
      if (message?.name) void this.answer(message, socket);
      else this.waiting.get(message?.id ?? 0)?.(message as Message);
    });
    this.closed = new Promise<void>((resolve) => {
      if (!peer.connected) resolve();
      // Node holds back "disconnect" for as long as a socket that was sent is unacknowledged.
      for (const event of ["disconnect", "close"]) events.once(event, () => setImmediate(resolve));
    }).then(() => {
      for (const settle of this.waiting.values()) settle(undefined);
    });
  }

  offer(functions: Partial<Ours>): void {
    for (const [name, run] of Object.entries(functions)) this.offered.set(name, run as never);
  }

  /** Rejects with what the function threw, or with `NoAnswer`. A `socket` stays open here too. */
  call<Name extends keyof Theirs & string>(
    name: Name,
    value: Argument<Theirs[Name]>,
    { patienceMs, socket }: { readonly patienceMs?: number; readonly socket?: Socket } = {},
  ): Promise<Answer<Theirs[Name]>> {
    return new Promise((resolve, reject) => {
      const id = ++this.calls;
      const settle = (answer: Message | undefined): void => {
        clearTimeout(late);
        this.waiting.delete(id);
        if (!answer) reject(new NoAnswer(`The call ${name} got no answer.`));
        else if (answer.failure) reject(errorOf(answer.failure));
        else resolve(answer.value as Answer<Theirs[Name]>);
      };
      const late = patienceMs === undefined ? undefined : setTimeout(settle, patienceMs, undefined).unref();
      this.waiting.set(id, settle);
      this.send({ name, id, value }, socket, () => settle(undefined));
    });
  }

  /** A call whose answer nobody needs. */
  tell<Name extends keyof Theirs & string>(name: Name, value: Argument<Theirs[Name]>): void {
    this.send({ name, value });
  }

  private send(message: Message, socket?: Socket, onFailure?: () => void): void {
    const sent = (error: Error | null): void => void (error && onFailure?.());
    (this.peer as ChildProcess).send(message, socket, { keepOpen: true }, sent);
  }

  private async answer({ name = "", id, value }: Message, socket: unknown): Promise<void> {
    try {
      const run = this.offered.get(name);
      if (!run) throw new Error(`There is no function ${name} here.`);
      const result = await run(value, socket);
      if (id) this.send({ id, value: result });
    } catch (error) {
      if (id) this.send({ id, failure: failureOf(error) });
    }
  }
}
