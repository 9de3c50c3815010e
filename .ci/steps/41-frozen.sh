npx vitest run --project frozen
