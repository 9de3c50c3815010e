"""Plays `lockers/rent` with the Python client, as a trainer would, and prints what it saw."""

import json
import sys
import warnings

from afterstate import ConversationClient, environment_factory, task_rows

url = sys.argv[1]
rent = {"locker_id": "L2", "keyholders": ["owner", "guest"], "hours": 2, "note": "Two bags"}

rows = task_rows(url, "train")
env = environment_factory(url)()
request = env.reset(**rows[0])
env.rent(**rent)
env.send_message(text="That is 4.50.")
reward = env.get_reward()

with warnings.catch_warnings(record=True) as warned:
    warnings.simplefilter("always")
    env.reset(test_uid="tau2:heating/leak")
env.get_reward()

with ConversationClient(url) as client:
    client.reset(test_uid="tau2:lockers/rent", components=True, reward="progress")
    client.call_tool("rent", rent)
    last = client.say("It is yours.")

seen = {"request": request, "reward": reward, "warnings": [str(each.message) for each in warned]}
print(json.dumps({**seen, "silent": last.reward, "components": last.observation.metadata["components"]}))
