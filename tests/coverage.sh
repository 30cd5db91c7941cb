#!/usr/bin/env bash
# Prints the line coverage of shared/ and protocol/ by folder, and fails if either is under 90%.
# It needs gcovr. The cmocka tests count, and so do the programs that the system tests start, unless killed.
# The lines that were missed are left in build-coverage/missed.txt.
set -euo pipefail
cd "$(dirname "$0")/.."

percent_min=90
tree=build-coverage

targets=()
for source in tests/*/*_test.c; do
    targets+=("$(basename "$source" .c)")
done

echo "coverage: building" >&2
cmake --preset coverage --log-level=WARNING >/dev/null
cmake --build --preset coverage -j "$(nproc)" --target "${targets[@]}" >/dev/null
find "$tree" -name '*.gcda' -delete

status=0
# The tests that fill a server with bots need an optimised one.
ctest --preset coverage -j "$((4 * $(nproc)))" -R '_test$' -E '^(siege|allocation)_test$' >&2 || status=1

# Tests link inline functions from headers, so every object file is read. Threads race on the counters, which
# can leave a branch with a negative count, and gcovr with a long warning about it.
if ! gcovr --root . --filter shared/ --filter protocol/ -j "$(nproc)" --gcov-ignore-parse-errors \
    --txt "$tree/missed.txt" --csv "$tree/lines.csv" "$tree" 2>"$tree/gcovr.log"; then
    cat "$tree/gcovr.log" >&2
    exit 1
fi

awk -F, -v percent_min="$percent_min" '
    function count(folder) {
        lines[folder] += $2
        covered[folder] += $3
    }
    NR > 1 {
        depth = split($1, part, "/")
        count(part[1] "/")
        count(depth > 2 ? part[1] "/" part[2] "/" : part[1] "/*.[ch]")
    }
    END {
        for (folder in lines)
            printf "%-22s %5d of %5d lines  %5.1f%%\n", folder, covered[folder], lines[folder],
                100 * covered[folder] / lines[folder] | "LC_ALL=C sort"
        close("LC_ALL=C sort")
        split("shared/ protocol/", layers, " ")
        for (i in layers)
            if (!lines[layers[i]] || 100 * covered[layers[i]] < percent_min * lines[layers[i]]) {
                print "coverage: " layers[i] " is under " percent_min "%" >"/dev/stderr"
                failed = 1
            }
        exit failed
    }' "$tree/lines.csv" || status=1
exit "$status"
