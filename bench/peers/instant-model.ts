// A Chat Completions endpoint that answers at once: a search, then a last reply.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const completion = (message: object): string =>
  JSON.stringify({
    choices: [{ message: { role: "assistant", ...message } }],
    usage: { prompt_tokens: 1, completion_tokens: 1 },
  });

const search = { name: "search_flights", arguments: '{"from":"Roma","to":"Parigi","date":"2026-05-12"}' };
const CALL = completion({ content: null, tool_calls: [{ id: "a", type: "function", function: search }] });
const LAST = completion({ content: "Fatto. <DONE>" });

const server = createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  response.setHeader("content-type", "application/json").end(body.includes('"role":"tool"') ? LAST : CALL);
});
server.listen({ host: "127.0.0.1", port: 0, backlog: 2048 }, () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`),
);
