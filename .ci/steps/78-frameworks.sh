# The example agents on their real frameworks, which need other versions than openenv's environment has.
need_python
frameworks="$PWD/node_modules/.cache/frameworks"
uv venv -q --allow-existing "$frameworks"
uv pip install -q --native-tls --python "$frameworks/bin/python" -r examples/agents/requirements.txt
PATH="$frameworks/bin:$PATH" npx vitest run --project frameworks
