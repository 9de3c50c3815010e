# Tests that need only Node, but start the command so often that they would slow `npm test` down.
npx vitest run --project commands
