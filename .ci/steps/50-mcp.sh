# The official conformance suite, and the Python SDK in a version that openenv's environment can't hold.
peers="$PWD/node_modules/.cache/mcp-peers"
mkdir -p "$peers"
cp .ci/conformance/package*.json "$peers"
npm ci --prefix "$peers" --silent --ignore-scripts --no-audit --no-fund
need_environment mcp "$peers/venv"
npx vitest run --project mcp
