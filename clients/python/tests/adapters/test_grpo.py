import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from solutions import solutions

SCRIPT = Path(__file__).with_name("scripted_grpo.py")


def train(mode, url, folder, processes=1):
    known = folder / "solutions.json"
    known.write_text(json.dumps(solutions(("examples/levels",), (0, 2), 4, tool_dialect=True)))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": processes, "GLOO_SOCKET_IFNAME": "lo"}
    ranks = [{**group, "RANK": rank, "LOCAL_RANK": rank} for rank in range(processes)] if processes > 1 else [{}]
    command = [sys.executable, SCRIPT, mode, url, known, folder]
    running = [subprocess.Popen(command, env=env | {key: str(value) for key, value in own.items()}) for own in ranks]
    assert [each.wait() for each in running] == [0] * processes
    return [json.loads((folder / f"{rank}.json").read_text()) for rank in range(processes)]


@pytest.mark.parametrize("processes", [1, 2])
def test_the_solution_gets_1_and_idling_0_and_the_curriculum_moves_to_the_mixed_level(url, tmp_path, processes):
    first, *others = ranks = train("mixed", url, tmp_path, processes)
    uids = [batch["uid"] for batch in first["batches"]]
    for step, uid in enumerate(uids):
        rewards = sorted(reward for rank in ranks for reward in rank["batches"][step]["rewards"])
        assert rewards == ([1, 1, 1, 1] if ":l2" in uid else [0, 0, 1, 1]), uid
        assert first["logs"][step]["afterstate/state"] == first["logs"][step]["reward"] == sum(rewards) / 4
    assert 0 < sum(":l2" in uid for uid in uids) < len(uids) / 2
    for kind in first["curriculum"]["kinds"]:
        assert kind["mixed"] == (0 if kind["level"] else kind["groups"])
    assert sum(kind["drawn"] for kind in first["curriculum"]["kinds"]) >= len(uids)
    for other in others:
        assert ([batch["uid"] for batch in other["batches"]], other["curriculum"]) == (uids, first["curriculum"])


def test_an_outage_has_no_advantage_and_is_in_no_mean(url, tmp_path):
    (run,) = train("crash", url, tmp_path)
    (batch,), log = run["batches"], run["logs"][0]
    assert batch["rewards"] == [None, 0, 1, 1]
    assert batch["advantages"][0] == 0 and sum(batch["advantages"]) == pytest.approx(0, abs=1e-5)
    assert (log["afterstate/masked"], log["reward"]) == (0.25, pytest.approx(2 / 3))
