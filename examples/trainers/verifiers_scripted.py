"""Runs verifiers' OpenEnv environment on `lamps`, with a script in place of the model. The script errs on the attic.

python verifiers_scripted.py URL_OF_THE_TOOL_DIALECT
"""

import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def action(observation: dict[str, str]) -> dict[str, object]:
    if "task" not in observation:
        return {"tool_name": "finish_task", "arguments": {"text": "Done."}}
    room = observation["task"].removesuffix(".").split()[-1]
    return {"tool_name": "switch_on", "arguments": {"room": "hall" if room == "attic" else room}}


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        observation = json.loads(request["messages"][-1]["content"])["observation"]
        message = {"role": "assistant", "content": json.dumps(action(observation))}
        streams = request.get("stream")
        choice = {"index": 0, "finish_reason": "stop", "delta" if streams else "message": message}
        kind = "chat.completion.chunk" if streams else "chat.completion"
        reply = json.dumps({"id": "1", "object": kind, "created": 0, "model": "script", "choices": [choice]})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if streams else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {reply}\n\ndata: [DONE]\n\n" if streams else reply).encode())

    def log_message(self, *_: object) -> None:
        pass


def main(url: str) -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as endpoint, tempfile.TemporaryDirectory() as out:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        command = [Path(sys.executable).with_name("vf-eval"), "@", Path(__file__).with_name("verifiers.toml")]
        model = ["--model", "script", "--client.base-url", f"http://127.0.0.1:{endpoint.server_port}/v1"]
        rest = ["--client.api-key-var", "NO_KEY", "--env.taskset.base-url", url, "--output-dir", out, "--no-rich"]
        subprocess.run([*command, *model, *rest], check=True, stdout=subprocess.DEVNULL)
        episodes = next(Path(out).rglob("traces.jsonl")).read_text().splitlines()
    for episode in episodes:
        [trace] = json.loads(episode)["traces"]
        reward, wanted = trace["rewards"]["openenv_reward"]["score"], 0 if "the attic." in episode else 1
        print(f"reward {reward}, expected {wanted}")
        if reward != wanted:
            sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
