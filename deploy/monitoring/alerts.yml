groups:
  - name: grapnel
    rules:
      - alert: GrapnelDown
        expr: up{job="grapnel"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer."}

      - alert: GrapnelStalled
        expr: grapnel_healthy == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Ticks have stopped on {{ $labels.instance }}."}

      - alert: GrapnelRestarting
        expr: changes(grapnel_start_time_seconds[30m]) >= 3
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} keeps restarting."}

      - alert: GrapnelTicksLate
        expr: >-
          (rate(grapnel_tick_overruns_total[5m]) + rate(grapnel_ticks_skipped_total[5m]))
          / rate(grapnel_tick_duration_seconds_count[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of ticks on {{ $labels.instance }} are late or skipped."}

      # With few players, the mean is one player's bad link.
      - alert: GrapnelPacketLoss
        expr: grapnel_packet_loss_ratio{stat="mean"} > 0.05 and ignoring(stat) grapnel_players >= 4
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Players on {{ $labels.instance }} lose over 5% of their snapshots."}

      - alert: GrapnelNearlyFull
        expr: grapnel_players / grapnel_player_capacity > 0.9
        for: 15m
        labels: {severity: info}
        annotations: {summary: "{{ $labels.instance }} is over 90% full."}

      - alert: GrapnelRefusing
        expr: rate(grapnel_refusals_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} refuses over one caller a second: {{ $labels.reason }}."}

      - alert: GrapnelWritesFailing
        expr: increase(grapnel_store_write_failures_total[2m]) > 0 and grapnel_store_writes_waiting > 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot write to its database."}

      - alert: GrapnelDataLost
        expr: >-
          increase(grapnel_store_writes_lost_total[10m]) + increase(grapnel_events_dropped_total[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has given up writes or undelivered events."}

      # Half of the events that are kept.
      - alert: GrapnelEventsWaiting
        expr: grapnel_events_waiting > 50000
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "No backend is keeping up with the events of {{ $labels.instance }}."}

      - alert: GrapnelScriptErrors
        expr: increase(grapnel_script_errors_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The mode on {{ $labels.instance }} keeps failing."}

      - alert: GrapnelScriptsSlow
        expr: >-
          rate(grapnel_script_seconds_total[5m]) / rate(grapnel_tick_duration_seconds_count[5m])
          * grapnel_tick_rate_hertz > 0.3
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Scripts take over 30% of each thread on {{ $labels.instance }}."}

      - alert: GrapnelScriptSuspended
        expr: grapnel_scripts_suspended > 0
        labels: {severity: critical}
        annotations: {summary: "A room on {{ $labels.instance }} runs without its script."}

      - alert: GrapnelRecordingStopped
        expr: grapnel_recording_stopped == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot write replays."}
