"""A chat completions endpoint on loopback, with a script in place of the model."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Refusal:
    status: int
    text: str


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def request_of(request):
    return next(message["content"] for message in request["messages"] if message["role"] == "user")


def holds_unreadable_call(request):
    """vLLM refuses such a conversation."""
    calls = [call for message in request["messages"] for call in message.get("tool_calls") or []]
    try:
        arguments = [json.loads(call["function"]["arguments"]) for call in calls]
        json.dumps(arguments, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return True
    return not all(isinstance(each, dict) for each in arguments)


def completion(request, written):
    turn = turn_of(request)
    message = {"role": "assistant", "content": written.get("content") or None}
    if calls := written.get("tool_calls"):
        message["tool_calls"] = [{**call, "id": f"call_{turn}_{at}"} for at, call in enumerate(calls)]
    message |= written.get("extra", {})
    reason = written.get("finish_reason", "tool_calls" if calls else "stop")
    return {
        "id": f"reply_{turn}",
        "object": "chat.completion",
        "created": 0,
        "model": "script",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 100 * (turn + 1), "completion_tokens": 10, "total_tokens": 100 * turn + 110},
    }


@contextmanager
def endpoint(script):
    """Gives the base URL. `script(request)` gives a message, perhaps with a `finish_reason`, or a `Refusal`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            written = Refusal(400, "Expecting value") if holds_unreadable_call(request) else script(request)
            refused = isinstance(written, Refusal)
            reply = {"error": {"message": written.text}} if refused else completion(request, written)
            self.send_response(written.status if refused else 200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
