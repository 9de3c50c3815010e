// A Fastify WebSocket server with no environment: it answers a reset or a call with one of afterstate's recorded replies.
// "stored" sends that reply's text as it is. "json" parses the request and serialises the reply, as any JSON server must.
import { readFileSync } from "node:fs";
import websocket from "@fastify/websocket";
import Fastify from "fastify";

const [file = "", mode] = process.argv.slice(2);
const texts: string[] = JSON.parse(readFileSync(file, "utf8"));

function cycle(kind: string): (frame: Buffer) => string {
  const own = texts.filter((text) => text.includes(`"kind":"${kind}"`));
  const values: unknown[] = own.map((text) => JSON.parse(text));
  let at = 0;
  if (mode === "stored") return () => own[at++ % own.length] as string;
  return (frame) => JSON.parse(frame.toString()) && JSON.stringify(values[at++ % own.length]);
}

const [reset, call] = [cycle("reset"), cycle("tool")];
const TYPE_AT = '{"type":"'.length;

const app = Fastify();
await app.register(websocket);
app.get("/ws", { websocket: true }, (socket) => {
  socket.on("message", (frame: Buffer) =>
    socket.send(frame[TYPE_AT] === "r".charCodeAt(0) ? reset(frame) : call(frame)),
  );
});
console.log(await app.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }));
