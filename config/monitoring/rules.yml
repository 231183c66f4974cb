groups:
  # Whether the watcher itself is well.
  - name: eigenwatch-service
    rules:
      - alert: EigenwatchDown
        expr: up{job="eigenwatch"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "eigenwatch on {{ $labels.instance }} does not answer, so it watches no sensor."

      - alert: EigenwatchCutOff
        expr: eigenwatch_fleet_daemons == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "eigenwatch on {{ $labels.instance }} cannot use JetStream. Its log says why."

      - alert: EigenwatchAssetsUnheld
        expr: max by (job) (eigenwatch_fleet_assets) > (sum by (job) (eigenwatch_asset_held) or 0 * max by (job) (eigenwatch_fleet_assets))
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No daemon owns some of the fleet's assets. Their readings wait in the stream."

      - alert: EigenwatchAuditFailing
        expr: eigenwatch_audit_degraded == 1 or eigenwatch_audit_wait_seconds > 5
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The audit log cannot be written. Check the disk."

      - alert: EigenwatchWritesFailing
        expr: increase(eigenwatch_write_failures_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.kind }} could not be written. Check the disk."

      - alert: EigenwatchOverloaded
        expr: rate(eigenwatch_stalled_seconds_total[5m]) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} stage cannot keep up, and holds back the senders."

      - alert: EigenwatchRejectingMessages
        expr: |
          sum without (reason) (rate(eigenwatch_messages_rejected_total[10m]))
            > 0.05 * sum without (input) (rate(eigenwatch_messages_total[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "More than one message in twenty is skipped. The daemon's log shows the first of each kind."

      - alert: EigenwatchNotificationsWaiting
        expr: eigenwatch_output_backlog > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Alerts wait for {{ $labels.output }}."

      - alert: EigenwatchReloadRefused
        expr: increase(eigenwatch_reloads_total{result="refused"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A changed config was refused, and would stop the next start."

      - alert: EigenwatchModelAgeing
        expr: eigenwatch_candidate_shift_ratio > 0.7
        for: 6h
        labels: {severity: advisory}
        annotations:
          summary: "{{ $labels.asset }} has moved most of the way to a limit. Review its candidate."

  # The plant's own alerts. Leave this group out if the daemon has an Alertmanager output, which says more.
  - name: eigenwatch-plant
    rules:
      - alert: EigenwatchAlertUnanswered
        expr: eigenwatch_alerts_unanswered > 0
        annotations:
          summary: "{{ $labels.asset }} has an alert that nobody has acknowledged."
