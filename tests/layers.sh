#!/usr/bin/env bash
# layers.sh BUILD_DIR: fails if source files call or include each other in a circle, or folders include each other
# in one. Each function below prints edges, as "USER USED", and tsort names the members of any circle.
set -euo pipefail
shopt -s inherit_errexit
build=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

LAYERS=(shared protocol server client_sim)
INCLUDE_ROOTS="shared shared/engine protocol server client_sim client_sim/bots client_sim/sdk client_sim/sdk/include"

# "SOURCE TARGET SYMBOL TYPE". The build's own list leaves out the objects of sources that have moved.
symbols() {
    local objects
    objects=$(jq -r --arg layers "^($(IFS='|' && echo "${LAYERS[*]}"))/" --arg root "$PWD/" --arg build "$build/" \
        '.[] | (.directory + "/" + (.command | capture(" -o (?<path>[^ ]+)").path) | ltrimstr($build)) as $object |
         select($object | test($layers)) | "\($object): \(.file | ltrimstr($root))"' "$build/compile_commands.json")
    (cd "$build" && cut -d: -f1 <<<"$objects" | xargs nm -gPA) |
        awk 'NR == FNR { source[$1] = $2; next }
             { target = $1; sub(".*/CMakeFiles/", "", target); sub("[.]dir/.*", "", target)
               print source[$1], target, $2, $3 }' <(echo "$objects") -
}

# Programs, whose targets are named grapnel-*, may use the same names, so only a program sees its own.
calls() {
    symbols | awk '$4 == "U" { uses[$1 " " $2 " " $3]; next }
                   { home[$2 ~ /^grapnel-/ ? $2 : "", $3] = $1 }
                   END { for (use in uses) {
                             split(use, part)
                             if ((part[2], part[3]) in home) print part[1], home[part[2], part[3]]
                             else if (("", part[3]) in home) print part[1], home["", part[3]] } }'
}

# A header is looked for as the compiler does: beside the file, and then under each root.
includes() {
    find "${LAYERS[@]}" -name node_modules -prune -o -name '*.[ch]' -print |
        awk -v roots="$INCLUDE_ROOTS" '{ files[$0] }
            END { for (file in files) {
                      folder = file; sub("/[^/]*$", "", folder); count = split(folder " " roots, root)
                      while ((getline line < file) > 0) {
                          if (split(line, part, "\"") < 3 || part[1] != "#include ") continue
                          for (i = 1; i <= count; i++)
                              if ((root[i] "/" part[2]) in files) { print file, root[i] "/" part[2]; break } }
                      close(file) } }'
}

folders() {
    includes | sed -E 's|/[^/ ]+ | |; s|/[^/]+$||'
    # The lobby belongs to the front thread. This edge closes a circle if the others ever reach it.
    printf 'server/lobby server/%s\n' net worker
}

status=0
for edges in calls includes folders; do
    list=$($edges | sort -u)
    (($(wc -l <<<"$list") > 30)) || { echo "layers: hardly any $edges were found" >&2 && exit 1; }
    tsort <<<"$list" >/dev/null || { echo "layers: there is a circle of $edges" >&2 && status=1; }
done
((status == 0))
