"""The taskset id `afterstate-verifiers`. verifiers finds a taskset only in a top-level module."""

from afterstate.verifiers import AfterstateEnv, AfterstateHarness, AfterstateTaskset

__all__ = ["AfterstateEnv", "AfterstateHarness", "AfterstateTaskset"]
