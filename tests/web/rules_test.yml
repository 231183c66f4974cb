# For `promtool test rules`: each rule is quiet just before it should fire, and then fires.
rule_files:
  - ../../config/monitoring/rules.yml

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="eigenwatch", instance="a:9560"}', values: '1 1 0 0 0 0'}
    alert_rule_test:
      - {alertname: EigenwatchDown, eval_time: 3m}
      - alertname: EigenwatchDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: eigenwatch, instance: "a:9560"}
            exp_annotations: {summary: "eigenwatch on a:9560 does not answer, so it watches no sensor."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_audit_degraded', values: '0 1 1 1'}
    alert_rule_test:
      - {alertname: EigenwatchAuditFailing, eval_time: 1m}
      - alertname: EigenwatchAuditFailing
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The audit log cannot be written. Check the disk."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_audit_degraded', values: '0x5'}
      - {series: 'eigenwatch_audit_wait_seconds', values: '1 1 1 30 90'}
    alert_rule_test:
      - {alertname: EigenwatchAuditFailing, eval_time: 3m}
      - alertname: EigenwatchAuditFailing
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The audit log cannot be written. Check the disk."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_write_failures_total{kind="checkpoint"}', values: '0 0 0 1'}
    alert_rule_test:
      - {alertname: EigenwatchWritesFailing, eval_time: 2m}
      - alertname: EigenwatchWritesFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, kind: checkpoint}
            exp_annotations: {summary: "A checkpoint could not be written. Check the disk."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_stalled_seconds_total{stage="scoring"}', values: '0+6x20 150+30x20'}
    alert_rule_test:
      - {alertname: EigenwatchOverloaded, eval_time: 20m}
      - alertname: EigenwatchOverloaded
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, stage: scoring}
            exp_annotations: {summary: "The scoring stage cannot keep up, and holds back the senders."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_messages_total{input="a"}', values: '0+100x70'}
      - {series: 'eigenwatch_messages_rejected_total{reason="late"}', values: '0+1x30 40+10x39'}
    alert_rule_test:
      - {alertname: EigenwatchRejectingMessages, eval_time: 30m}
      - alertname: EigenwatchRejectingMessages
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "More than one message in twenty is skipped. The daemon's log shows the first of each kind."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_output_backlog{output="b"}', values: '3x5 0 3x15'}
    alert_rule_test:
      - {alertname: EigenwatchNotificationsWaiting, eval_time: 12m}
      - alertname: EigenwatchNotificationsWaiting
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, output: b}
            exp_annotations: {summary: "Alerts wait for b."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_reloads_total{result="applied"}', values: '0 1 2 2'}
      - {series: 'eigenwatch_reloads_total{result="refused"}', values: '0 0 0 1'}
    alert_rule_test:
      - {alertname: EigenwatchReloadRefused, eval_time: 2m}
      - alertname: EigenwatchReloadRefused
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, result: refused}
            exp_annotations: {summary: "A changed config was refused, and would stop the next start."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_candidate_shift_ratio{asset="pump-1"}', values: '0.2x60 0.8x400'}
    alert_rule_test:
      - {alertname: EigenwatchModelAgeing, eval_time: 400m}
      - alertname: EigenwatchModelAgeing
        eval_time: 430m
        exp_alerts:
          - exp_labels: {severity: advisory, asset: pump-1}
            exp_annotations: {summary: "pump-1 has moved most of the way to a limit. Review its candidate."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_alerts_unanswered{asset="pump-1", severity="warning"}', values: '_ _ 1'}
    alert_rule_test:
      - {alertname: EigenwatchAlertUnanswered, eval_time: 1m}
      - alertname: EigenwatchAlertUnanswered
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, asset: pump-1}
            exp_annotations: {summary: "pump-1 has an alert that nobody has acknowledged."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_fleet_daemons{instance="a:9560"}', values: '2 0 0 0'}
    alert_rule_test:
      - {alertname: EigenwatchCutOff, eval_time: 1m}
      - alertname: EigenwatchCutOff
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "a:9560"}
            exp_annotations: {summary: "eigenwatch on a:9560 cannot use JetStream. Its log says why."}

  - interval: 1m
    input_series:
      - {series: 'eigenwatch_fleet_assets{job="north"}', values: '2x6'}
      - {series: 'eigenwatch_asset_held{job="north", asset="pump-1"}', values: '1x6'}
      - {series: 'eigenwatch_asset_held{job="north", asset="pump-2"}', values: '1 1 stale'}
      - {series: 'eigenwatch_fleet_assets{job="south"}', values: '_ _ 1x4'}
    alert_rule_test:
      - {alertname: EigenwatchAssetsUnheld, eval_time: 3m}
      - alertname: EigenwatchAssetsUnheld
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: north}
            exp_annotations: &unheld {summary: "No daemon owns some of the fleet's assets. Their readings wait in the stream."}
          - exp_labels: {severity: critical, job: south}
            exp_annotations: *unheld
