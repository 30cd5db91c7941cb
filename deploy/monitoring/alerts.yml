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
