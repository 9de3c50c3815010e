"""Calls the tools, simulated user and evaluator of an installed tau2-bench."""
