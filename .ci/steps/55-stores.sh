# Debian keeps PostgreSQL's programs off the PATH. The clinic example's libraries get an environment of their own.
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || need_server postgresql
need_python
venv="$PWD/node_modules/.cache/stores-venv"
uv venv -q --allow-existing "$venv"
uv pip install -q --native-tls --compile-bytecode --python "$venv/bin/python" fastmcp==4.2.10 'psycopg[binary]==3.3.11'
PATH="$venv/bin:$PATH" npx vitest run --project stores
