#!/usr/bin/env bash
# The alerts fire when they should, and they and the dashboard ask only for what a real server exports.
set -euo pipefail
build=$1
here=$(cd "$(dirname "$0")" && pwd)
deploy=$here/../../deploy
# shellcheck source=tests/deploy/common.sh
source "$here/common.sh"
skip_without promtool curl jq

promtool test rules "$here/alert_cases.yml"
while read -r alert; do
    grep -q "alertname: $alert$" "$here/alert_cases.yml" || fail "$alert has no test"
done < <(sed -n 's/.*- alert: //p' "$deploy/monitoring/alerts.yml")
cp "$deploy/container/prometheus.yml" "$deploy/monitoring/alerts.yml" .
promtool check config prometheus.yml

# As rules, the dashboard's queries can be parsed.
jq '{groups: [{name: "dashboard", rules: [.panels[].targets[].expr | gsub("\\$__rate_interval"; "1m")]
    | to_entries | map({record: "query_\(.key)", expr: .value})}]}' "$deploy/monitoring/dashboard.json" >queries.yml
promtool check rules queries.yml

start_server "$build/bin/grapnel-server" --level playground
fetch "http://$(logged_address 'operate at http://')/metrics" | grep -o '^grapnel_[a-z_]*' | sort -u >exported
grep -oh 'grapnel_[a-z_]*' alerts.yml "$deploy/monitoring/dashboard.json" | sort -u >named
unknown=$(comm -13 exported named)
[[ -z $unknown ]] || fail "the server does not export: $unknown"
