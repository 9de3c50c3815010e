// Remote calls between the primary and one of its workers, over Node's IPC pipe, which no other process can reach.
import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { InputError, messageOf, type Place, type Stage, StageError } from "../../errors/index.js";

/** The argument and the result of a remote function. `structuredClone` must be able to copy both. */
export type RemoteArgument<Call> = Call extends (argument: infer Parameter, socket: Socket) => unknown
  ? Parameter
  : never;
export type RemoteResult<Call> = Call extends (...args: never[]) => infer Result ? Awaited<Result> : never;

type SerializedError =
  | { readonly code: string; readonly problem: string; readonly place: Place | undefined }
  | { readonly stage: Stage; readonly message: string }
  | { readonly message: string; readonly stack: string | undefined };

interface Message {
  /** A call has a `name`, and also an `id` if it expects a response. The response has that `id` and no `name`. */
  readonly name?: string;
  readonly id?: number;
  readonly value?: unknown;
  readonly failure?: SerializedError;
}

/** The other end died, or did not answer in time. */
export class NoAnswerError extends Error {
  override readonly name = "NoAnswerError";
}

function serializeError(error: unknown): SerializedError {
  if (error instanceof InputError) return { code: error.code, problem: error.problem, place: error.place };
  if (error instanceof StageError) return { stage: error.stage, message: error.message };
  return { message: messageOf(error), stack: error instanceof Error ? error.stack : undefined };
}

function deserializeError(failure: SerializedError): Error {
  if ("code" in failure) return new InputError(failure.code, failure.problem, failure.place);
  if ("stage" in failure) return new StageError(failure.stage, failure.message);
  return Object.assign(new Error(failure.message), { stack: failure.stack });
}

/**
 * One end of the channel. `Remote` is the functions that the other end handles, and `Local` those that this end
 * handles.
 */
export class Channel<Remote, Local> {
  /** Resolves when the other end is gone, after its last message. */
  readonly closed: Promise<void>;
  private readonly handlers = new Map<string, (argument: unknown, socket: unknown) => unknown>();
  private readonly waiting = new Map<number, (answer: Message | undefined) => void>();
  private lastId = 0;

  constructor(private readonly peer: ChildProcess | NodeJS.Process) {
    const events: NodeJS.EventEmitter = peer;
    events.on("message", (message: Message | null, socket) => {
      // A scenario's own code may call `process.send` too.
      if (message?.name) void this.answer(message, socket);
      else this.waiting.get(message?.id ?? 0)?.(message as Message);
    });
    this.closed = new Promise<void>((resolve) => {
      if (!peer.connected) resolve();
      // Node delays "disconnect" for as long as a socket that was sent is unacknowledged, so listen for "close" too.
      for (const event of ["disconnect", "close"]) events.once(event, () => setImmediate(resolve));
    }).then(() => {
      for (const settle of this.waiting.values()) settle(undefined);
    });
  }

  /** Registers functions for the other end to call. */
  handle(functions: Partial<Local>): void {
    for (const [name, run] of Object.entries(functions)) this.handlers.set(name, run as never);
  }

  /**
   * Calls a function of the other end. Rejects with what it threw, or with `NoAnswerError`. A `socket` that is sent
   * along stays open at this end too.
   */
  call<Name extends keyof Remote & string>(
    name: Name,
    value: RemoteArgument<Remote[Name]>,
    { timeoutMs, socket }: { readonly timeoutMs?: number; readonly socket?: Socket } = {},
  ): Promise<RemoteResult<Remote[Name]>> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      const settle = (answer: Message | undefined): void => {
        clearTimeout(timer);
        this.waiting.delete(id);
        if (!answer) reject(new NoAnswerError(`The call ${name} got no answer.`));
        else if (answer.failure) reject(deserializeError(answer.failure));
        else resolve(answer.value as RemoteResult<Remote[Name]>);
      };
      const timer = timeoutMs === undefined ? undefined : setTimeout(settle, timeoutMs, undefined).unref();
      this.waiting.set(id, settle);
      this.send({ name, id, value }, socket, () => settle(undefined));
    });
  }

  /** Calls a function of the other end without waiting for a response. */
  notify<Name extends keyof Remote & string>(name: Name, value: RemoteArgument<Remote[Name]>): void {
    this.send({ name, value });
  }

  private send(message: Message, socket?: Socket, onFailure?: () => void): void {
    const sent = (error: Error | null): void => void (error && onFailure?.());
    (this.peer as ChildProcess).send(message, socket, { keepOpen: true }, sent);
  }

  private async answer({ name = "", id, value }: Message, socket: unknown): Promise<void> {
    try {
      const run = this.handlers.get(name);
      if (!run) throw new Error(`There is no function ${name} here.`);
      const result = await run(value, socket);
      if (id) this.send({ id, value: result });
    } catch (error) {
      if (id) this.send({ id, failure: serializeError(error) });
    }
  }
}
