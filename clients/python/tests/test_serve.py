import os
import subprocess
import sys
import time
from pathlib import Path

import afterstate
import pytest
from afterstate import AfterstateError, Chat, Server
from conftest import ROOT, VAULT, port_of


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(") ")[2][0] != "Z"


@pytest.mark.parametrize("workers", [1, 2])
def test_serve_in_a_with_block_plays_records_and_stops_at_the_end(workers, tmp_path):
    with afterstate.serve(ROOT / VAULT, workers=workers, args=["--record", tmp_path / "run"]) as server:
        for _ in range(4):
            assert Chat(server.url).play({"test_uid": "vault:plain"}, lambda *_: "No. <DONE>").reward == 0
        with pytest.raises(AfterstateError, match=f"did not start.*{port_of(server)}"):
            afterstate.serve(ROOT / VAULT, port=port_of(server))
    server.close()
    assert not is_running(server.pid)
    assert len((tmp_path / "run/trials.jsonl").read_text().splitlines()) == 4
    with pytest.raises(AfterstateError, match="CONNECTION_ERROR"):
        Server(server.url).scenarios()


def test_a_killed_python_leaves_no_server():
    program = f"import afterstate, time; print(afterstate.serve({VAULT!r}).pid, flush=True); time.sleep(600)"
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, stdout=subprocess.PIPE) as python:
        pid = int(python.stdout.readline())
        assert is_running(pid)
        python.kill()
    deadline = time.monotonic() + 60
    while is_running(pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_failed_start_says_why():
    with pytest.raises(AfterstateError, match="did not start.*travel"):
        afterstate.serve("travle")
    with pytest.raises(AfterstateError, match="not ready in 0.01 s"):
        afterstate.serve("travel", timeout=0.01)


def test_a_missing_or_old_node_is_named_with_the_way_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AfterstateError, match="needs Node 20.19 or newer, and there is none.*nodejs.org"):
        afterstate.serve()
    (tmp_path / "node").write_text("#!/bin/sh\necho v20.9.0")
    (tmp_path / "node").chmod(0o755)
    with pytest.raises(AfterstateError, match="node is v20.9.0"):
        afterstate.serve()
    env = {**os.environ, "AFTERSTATE_NODE": "/no/node"}
    command = subprocess.run([sys.executable, "-m", "afterstate"], env=env, capture_output=True, text=True)
    assert (command.returncode, "AFTERSTATE_NODE is /no/node" in command.stderr) == (2, True)


def test_importing_loads_no_trainer():
    program = "import afterstate, sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split()
    assert "afterstate.chat" in loaded
    assert not {"openenv", "datasets", "torch", "ray", "trl", "verifiers", "inspect_ai"} & set(loaded)
