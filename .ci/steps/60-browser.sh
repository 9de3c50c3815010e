need_debian chromium chromium
npx vitest run --project browser
