npm run typecheck
npm run layers
