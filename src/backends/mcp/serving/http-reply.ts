import { PassThrough } from "node:stream";
import type { FastifyReply } from "fastify";
import { type JsonObject, stringifyJson } from "../../../world/index.js";
import type { ClientChannel } from "./client-profile.js";

export interface HttpAnswer {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

const EVENT_STREAM = "text/event-stream";
const STREAM_HEADERS = { "content-type": EVENT_STREAM, "cache-control": "no-cache", "x-accel-buffering": "no" };

const event = (json: string): string => `event: message\ndata: ${json}\n\n`;

/** The reply to one POST: plain JSON, or a stream of events once something is sent ahead of the answer. */
export class HttpReply implements ClientChannel {
  #stream: PassThrough | undefined;
  #disconnected: AbortController | undefined;
  #ended = false;

  constructor(private readonly reply: FastifyReply) {}

  get disconnected(): AbortSignal {
    if (!this.#disconnected) {
      const controller = new AbortController();
      if (this.reply.raw.destroyed) controller.abort();
      this.reply.raw.once("close", () => controller.abort());
      this.#disconnected = controller;
    }
    return this.#disconnected.signal;
  }

  get send(): ClientChannel["send"] {
    return this.reply.request.headers.accept?.includes(EVENT_STREAM) ? (message) => this.#write(message) : undefined;
  }

  get isStream(): boolean {
    return this.#stream !== undefined;
  }

  end({ status, headers, body }: HttpAnswer): FastifyReply {
    if (this.#ended) return this.reply;
    this.#ended = true;
    if (!this.#stream) return this.reply.code(status).headers(headers).send(body);
    this.#stream.end(event(body));
    return this.reply;
  }

  #write(message: JsonObject): void {
    if (this.#ended || this.disconnected.aborted) return;
    if (!this.#stream) {
      this.#stream = new PassThrough();
      void this.reply.code(200).headers(STREAM_HEADERS).send(this.#stream);
    }
    this.#stream.write(event(stringifyJson(message)));
  }
}
