"""Requests drawn from the OpenAPI file get the documented answers. FUZZ_TIMES makes a longer pass."""

import os
import subprocess
from pathlib import Path

SCHEMA = Path(__file__).parents[3] / "openapi/openapi.json"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_no_request_breaks_the_server_or_its_contract(url, tmp_path):
    command = ["schemathesis", "run", str(SCHEMA), "--url", url, "--checks", CHECKS, "--phases", "examples,fuzzing"]
    command += [
        "--max-examples",
        str(10 * int(os.environ.get("FUZZ_TIMES", "1"))),
        "--seed",
        os.environ.get("FUZZ_SEED", "1"),
    ]
    command += ["--suppress-health-check", "all"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
