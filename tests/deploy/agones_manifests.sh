#!/usr/bin/env bash
# What the fleet's manifests must say for a drain to work, of a node or of a server.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/deploy/common.sh
source "$here/common.sh"
skip_without jq /usr/bin/python3
/usr/bin/python3 -c 'import yaml' 2>/dev/null || skip_without python3-yaml

# check MANIFEST CONDITION COMPLAINT
check() {
    /usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' \
        <"$here/../../deploy/agones/$1.yaml" | jq --exit-status "$2" >/dev/null || fail "$1.yaml $3"
}

check fleet '.spec.template.spec.eviction.safe == "Always"' "blocks node drains"
check fleet '.spec.template.spec.template.spec | .terminationGracePeriodSeconds <= 600 and
    .terminationGracePeriodSeconds >= 10 + (.containers[0].env | from_entries.GRAPNEL_AGONES_GRACE | tonumber)' \
    "lets a server be killed before it has finished"
check allocation '.spec.selectors | all(.counters.players.minAvailable > 0)' "may choose a draining server"
