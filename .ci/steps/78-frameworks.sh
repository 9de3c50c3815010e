# The example agents on their real frameworks, which need other versions than openenv's environment has.
frameworks="$PWD/node_modules/.cache/frameworks"
need_environment frameworks "$frameworks"
PATH="$frameworks/bin:$PATH" npx vitest run --project frameworks
