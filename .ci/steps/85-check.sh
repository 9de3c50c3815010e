node dist/cli/main.js check --level 0 --seeds 150
# A higher level's task costs up to ten times as much, and its frozen splits already hold over a hundred.
higher=(--level 1 --level 2 --level 3 --level 4 --level 5)
node dist/cli/main.js check "${higher[@]}" --seeds 0
node dist/cli/main.js check "${higher[@]}" --seeds 10 --quick --baselines

# A new scenario works, and has types, outside any npm project.
fresh=$(mktemp -d)
node dist/cli/main.js init "$fresh/bikes"
node dist/cli/main.js check "$fresh/bikes"
npx tsc -p "$fresh/bikes"
rm -r "$fresh"
