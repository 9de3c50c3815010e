"""Stands in for tau2-bench: only the names that the bridge imports, doing the least that tests need."""

import sys

from . import running, worlds

MODULES = {
    worlds: "data_model data_model.message data_model.tasks environment environment.db environment.environment "
    "environment.toolkit registry utils",
    running: "data_model.simulation domains domains.banking_knowledge domains.banking_knowledge.retrieval evaluator "
    "evaluator.evaluator orchestrator orchestrator.orchestrator runner runner.build runner.helpers user "
    "user.user_simulator_base",
}
for module, names in MODULES.items():
    sys.modules.update({f"tau2.{name}": module for name in names.split()})
running.evaluator = running.evaluator_nl_assertions = running.user_simulator = running
worlds.toolkit = worlds

import small_domains  # noqa: E402, F401 - it registers them.
