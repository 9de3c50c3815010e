npx vitest run --project authoring
