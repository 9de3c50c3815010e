import { once } from "node:events";
import { connect, type Socket } from "node:net";

const READ_BUFFER = Buffer.allocUnsafe(2 ** 20);

/** A client's text frame, ready to write. Its mask is zero, which leaves the bytes as they are. */
export function frameOf(message: object): Buffer {
  const payload = Buffer.from(JSON.stringify(message));
  const { length } = payload;
  if (length > 0xffff) throw new Error("The load generator sends only frames under 64 KiB.");
  const size = length < 126 ? [0x80 | length] : [0x80 | 126, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([0x81, ...size, 0, 0, 0, 0]), payload]);
}

/** Where a server frame's payload starts and ends. Undefined while its header is incomplete. */
function payloadBounds(bytes: Buffer): [number, number] | undefined {
  const size = bytes.length < 2 ? undefined : bytes.readUInt8(1);
  if (size === undefined || size < 126) return size === undefined ? undefined : [2, 2 + size];
  if (size === 126) return bytes.length < 4 ? undefined : [4, 4 + bytes.readUInt16BE(2)];
  return bytes.length < 10 ? undefined : [10, 10 + bytes.readUIntBE(4, 6)];
}

/**
 * A minimal WebSocket client. A library's client uses as much CPU as the echo server does, which would cap the echo's
 * rate and flatter every ratio against it.
 */
export class BareWebSocket {
  /** The payload is valid only during the call. */
  onReply: (payload: Buffer) => void = () => {};
  readonly socket: Socket;
  private unparsed: Buffer | undefined;
  private upgraded = false;

  private constructor({ hostname, port }: URL) {
    const callback = (length: number): boolean => {
      this.read(READ_BUFFER.subarray(0, length));
      return true;
    };
    this.socket = connect({
      host: hostname,
      port: Number(port),
      noDelay: true,
      onread: { buffer: READ_BUFFER, callback },
    });
  }

  static async open(address: string): Promise<BareWebSocket> {
    const url = new URL(`${address}/ws`);
    const client = new BareWebSocket(url);
    const headers = [`GET ${url.pathname} HTTP/1.1`, `Host: ${url.host}`, "Connection: Upgrade", "Upgrade: websocket"];
    client.socket.write(
      [...headers, `Sec-WebSocket-Key: ${"A".repeat(22)}==`, "Sec-WebSocket-Version: 13", "\r\n"].join("\r\n"),
    );
    await once(client.socket, "upgraded");
    return client;
  }

  ask(frame: Buffer): Promise<string> {
    return new Promise((resolve) => {
      this.onReply = (payload) => resolve(payload.toString());
      this.socket.write(frame);
    });
  }

  private read(chunk: Buffer): void {
    let bytes = this.unparsed ? Buffer.concat([this.unparsed, chunk]) : chunk;
    if (!this.upgraded && bytes.includes("\r\n\r\n")) {
      this.upgraded = true;
      bytes = bytes.subarray(bytes.indexOf("\r\n\r\n") + 4);
      this.socket.emit("upgraded");
    }
    for (
      let span = this.upgraded && payloadBounds(bytes);
      span && span[1] <= bytes.length;
      span = payloadBounds(bytes)
    ) {
      const payload = bytes.subarray(...span);
      if (bytes[0] === 0x81) this.onReply(payload);
      else if (bytes[0] === 0x89)
        this.socket.write(Buffer.concat([Buffer.from([0x8a, 0x80 | payload.length, 0, 0, 0, 0]), payload]));
      bytes = bytes.subarray(span[1]);
    }
    this.unparsed = bytes.length ? Buffer.from(bytes) : undefined;
  }
}

export async function openClients(url: string, count: number): Promise<BareWebSocket[]> {
  const clients: BareWebSocket[] = [];
  while (clients.length < count) {
    clients.push(
      ...(await Promise.all(
        Array.from({ length: Math.min(200, count - clients.length) }, () => BareWebSocket.open(url)),
      )),
    );
  }
  return clients;
}

export function closeClients(clients: readonly BareWebSocket[]): void {
  for (const { socket } of clients) socket.destroy();
}
