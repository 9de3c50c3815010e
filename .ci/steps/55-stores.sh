# Debian keeps PostgreSQL's programs off the PATH. The clinic example's libraries get an environment of their own.
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || need_server postgresql
venv="$PWD/node_modules/.cache/stores-venv"
need_environment stores "$venv"
PATH="$venv/bin:$PATH" npx vitest run --project stores
