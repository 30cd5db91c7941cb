#!/usr/bin/env bash
# layers.sh BUILD_DIR: fails if source files call each other in a circle, or folders include each other in one.
set -euo pipefail
build=$1
cd "$(dirname "$0")/.."

# The list of mechanics is the one exception: it holds the player, who runs the abilities on it.
calls() {
    find "$build"/{shared,protocol,server,client_sim} -name 'libgrapnel_*.a' -exec nm -AgP {} + |
        awk '{ sub(".*/", "", $1) }
             $3 == "U" { if ($1 !~ /\[mechanics\./) uses[$1 " " $2]; next }
             { home[$2] = $1 }
             END { for (use in uses) { split(use, part); if (part[2] in home) print part[1], home[part[2]] } }'
}

# A header is named from the root of its layer, so its path has its folder.
includes() {
    grep -rEo --include='*.[ch]' '^#include "\w+/' shared server | sed -E 's|^shared/engine/|engine/|; s|^\w+/(\w+)/.*"(\w+)/|\1 \2|' | grep -v :
}

for edges in calls includes; do
    list=$($edges | sort -u)
    (($(wc -l <<<"$list") > 30)) || { echo "layers: hardly any $edges were found" >&2 && exit 1; }
    tsort <<<"$list" >/dev/null
done
