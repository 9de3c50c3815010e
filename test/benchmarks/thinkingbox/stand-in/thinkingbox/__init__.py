"""Stands in for the ThinkingBox framework: only the names that the bridge imports, doing the least that tests need."""

import sys

from . import loading, playing

for name in ("hydrator", "config_types"):
    sys.modules[f"thinkingbox.common.{name}"] = loading
for name in "agent_session agent_session_base chat_types fixtures judge testrunner user_simulated_answer".split():  # noqa: SIM905
    sys.modules[f"thinkingbox.common.{name}"] = playing
for name in ("common", "worker"):
    sys.modules[f"thinkingbox.tools.client.{name}"] = loading
sys.modules["thinkingbox.common"] = playing
