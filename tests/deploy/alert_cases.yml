# For promtool. In each case "bad" must fire, and "good" is just short of it.
rule_files: [../../deploy/monitoring/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="grapnel",instance="bad"}', values: 1 1 0 0 0}
      - {series: 'up{job="grapnel",instance="good"}', values: 1 1 1 0 0}
      - {series: 'up{job="other",instance="good"}', values: 0 0 0 0 0}
      - {series: 'grapnel_healthy{instance="bad"}', values: 1 1 1 0 0}
      - {series: 'grapnel_healthy{instance="good"}', values: 1 0 1 1 0}
      - {series: 'grapnel_start_time_seconds{instance="bad"}', values: 1 1 2 3 4}
      - {series: 'grapnel_start_time_seconds{instance="good"}', values: 1 1 2 2 3}
    alert_rule_test:
      - alertname: GrapnelDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: grapnel, instance: bad}
            exp_annotations: {summary: bad does not answer.}
      - alertname: GrapnelStalled
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: Ticks have stopped on bad.}
      - alertname: GrapnelRestarting
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: bad keeps restarting.}

  - interval: 1m
    input_series:
      - {series: 'grapnel_tick_duration_seconds_count{instance="bad"}', values: 0+3600x20}
      - {series: 'grapnel_tick_overruns_total{instance="bad"}', values: 0+20x20}
      - {series: 'grapnel_ticks_skipped_total{instance="bad"}', values: 0+20x20}
      - {series: 'grapnel_tick_duration_seconds_count{instance="good"}', values: 0+3600x20}
      - {series: 'grapnel_tick_overruns_total{instance="good"}', values: 0+30x20}
      - {series: 'grapnel_ticks_skipped_total{instance="good"}', values: 0+0x20}
      - {series: 'grapnel_refusals_total{instance="bad",reason="full"}', values: 0+70x20}
      - {series: 'grapnel_refusals_total{instance="good",reason="full"}', values: 0+50x20}
    alert_rule_test:
      - alertname: GrapnelTicksLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: Over 1% of ticks on bad are late or skipped.}
      - alertname: GrapnelRefusing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, reason: full}
            exp_annotations: {summary: "bad refuses over one caller a second: full."}

  - interval: 1m
    input_series:
      - {series: 'grapnel_players{instance="bad"}', values: 58+0x20}
      - {series: 'grapnel_player_capacity{instance="bad"}', values: 64+0x20}
      - {series: 'grapnel_packet_loss_ratio{instance="bad",stat="mean"}', values: 0.06+0x20}
      - {series: 'grapnel_players{instance="good"}', values: 57+0x20}
      - {series: 'grapnel_player_capacity{instance="good"}', values: 64+0x20}
      - {series: 'grapnel_packet_loss_ratio{instance="good",stat="mean"}', values: 0.04+0x20}
      - {series: 'grapnel_packet_loss_ratio{instance="good",stat="max"}', values: 0.9+0x20}
      - {series: 'grapnel_players{instance="few"}', values: 3+0x20}
      - {series: 'grapnel_packet_loss_ratio{instance="few",stat="mean"}', values: 0.5+0x20}
    alert_rule_test:
      - alertname: GrapnelPacketLoss
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, stat: mean}
            exp_annotations: {summary: Players on bad lose over 5% of their snapshots.}
      - alertname: GrapnelNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: info, instance: bad}
            exp_annotations: {summary: bad is over 90% full.}

  - interval: 1m
    input_series:
      - {series: 'grapnel_store_write_failures_total{instance="bad"}', values: 0+240x20}
      - {series: 'grapnel_store_write_failures_total{instance="good"}', values: 0+240x2 480+0x17}
      - {series: 'grapnel_store_writes_waiting{instance="bad"}', values: 5+0x20}
      - {series: 'grapnel_store_writes_waiting{instance="good"}', values: 5+0x2 0+0x17}
      - {series: 'grapnel_store_writes_lost_total{instance="bad"}', values: 0+0x20}
      - {series: 'grapnel_store_writes_lost_total{instance="good"}', values: 3+0x20}
      - {series: 'grapnel_events_dropped_total{instance="bad"}', values: 0+0x15 7+0x4}
      - {series: 'grapnel_events_dropped_total{instance="good"}', values: 7+0x20}
      - {series: 'grapnel_events_waiting{instance="bad"}', values: 50001+0x20}
      - {series: 'grapnel_events_waiting{instance="good"}', values: 50000+0x20}
      - {series: 'grapnel_script_errors_total{instance="bad"}', values: 0+1x20}
      - {series: 'grapnel_script_errors_total{instance="good"}', values: 0+0x12 1+0x7}
      - {series: 'grapnel_script_seconds_total{instance="bad"}', values: 0+19x20}
      - {series: 'grapnel_script_seconds_total{instance="good"}', values: 0+17x20}
      - {series: 'grapnel_tick_duration_seconds_count{instance="bad"}', values: 0+3600x20}
      - {series: 'grapnel_tick_duration_seconds_count{instance="good"}', values: 0+3600x20}
      - {series: 'grapnel_tick_rate_hertz{instance="bad"}', values: 60+0x20}
      - {series: 'grapnel_tick_rate_hertz{instance="good"}', values: 60+0x20}
      - {series: 'grapnel_scripts_suspended{instance="bad"}', values: 1+0x20}
      - {series: 'grapnel_scripts_suspended{instance="good"}', values: 0+0x20}
      - {series: 'grapnel_recording_stopped{instance="bad"}', values: 1+0x20}
      - {series: 'grapnel_recording_stopped{instance="good"}', values: 0+0x18 1+0x1}
    alert_rule_test:
      - alertname: GrapnelWritesFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: bad cannot write to its database.}
      - alertname: GrapnelDataLost
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: bad has given up writes or undelivered events.}
      - alertname: GrapnelEventsWaiting
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: No backend is keeping up with the events of bad.}
      - alertname: GrapnelScriptErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: The mode on bad keeps failing.}
      - alertname: GrapnelScriptsSlow
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: Scripts take over 30% of each thread on bad.}
      - alertname: GrapnelScriptSuspended
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: A room on bad runs without its script.}
      - alertname: GrapnelRecordingStopped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: bad cannot write replays.}
