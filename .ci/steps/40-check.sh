node dist/cli/main.js check --seeds 150

# A new scenario works, and has types, outside any npm project.
fresh=$(mktemp -d)
node dist/cli/main.js init "$fresh/bikes"
node dist/cli/main.js check "$fresh/bikes"
npx tsc -p "$fresh/bikes"
rm -r "$fresh"
