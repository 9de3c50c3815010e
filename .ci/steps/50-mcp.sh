# The official conformance suite, and the Python SDK in a version that openenv's environment can't hold.
need_python
peers="$PWD/node_modules/.cache/mcp-peers"
mkdir -p "$peers"
npm install --prefix "$peers" --silent --ignore-scripts --no-audit --no-fund @modelcontextprotocol/conformance@0.2.0-alpha.12
uv venv -q --allow-existing "$peers/venv"
uv pip install -q --native-tls --python "$peers/venv/bin/python" mcp==2.4.1
npx vitest run --project mcp
