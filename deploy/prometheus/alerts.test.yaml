# promtool test rules alerts.test.yaml
# The job "ill" is just past each threshold, "well" is just short of it, and "quiet" has too few events to judge.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'retentio_operation_seconds_bucket{job="ill",operation="recall",le="0.5"}', values: 0+985x60}
      - {series: 'retentio_operation_seconds_bucket{job="ill",operation="recall",le="1.0"}', values: 0+1000x60}
      - {series: 'retentio_operation_seconds_bucket{job="ill",operation="recall",le="+Inf"}', values: 0+1000x60}
      - {series: 'retentio_operation_seconds_bucket{job="well",operation="recall",le="0.5"}', values: 0+995x60}
      - {series: 'retentio_operation_seconds_bucket{job="well",operation="recall",le="1.0"}', values: 0+1000x60}
      - {series: 'retentio_operation_seconds_bucket{job="well",operation="recall",le="+Inf"}', values: 0+1000x60}
      - {series: 'retentio_contexts_near_window_total{job="ill"}', values: 0x54 1x5}
      - {series: 'retentio_contexts_near_window_total{job="well"}', values: 0x10 1x49}
      - {series: 'retentio_assertions_confidence_total{job="ill"}', values: 0+69x60}
      - {series: 'retentio_assertions_learned_total{job="ill"}', values: 0+100x60}
      - {series: 'retentio_assertions_confidence_total{job="well"}', values: 0+71x60}
      - {series: 'retentio_assertions_learned_total{job="well"}', values: 0+100x60}
      - {series: 'retentio_recalls_with_relevant_hit_total{job="ill"}', values: 0+19x60}
      - {series: 'retentio_recalls_total{job="ill"}', values: 0+100x60}
      - {series: 'retentio_recalls_with_relevant_hit_total{job="well"}', values: 0+21x60}
      - {series: 'retentio_recalls_total{job="well"}', values: 0+100x60}
      - {series: 'retentio_recalls_with_relevant_hit_total{job="quiet"}', values: 0x60}
      - {series: 'retentio_recalls_total{job="quiet"}', values: 0x10 5x49}
      - {series: 'retentio_stale_items_served_total{job="ill"}', values: 0x54 1x5}
      - {series: 'retentio_stale_items_served_total{job="well"}', values: 0x60}
      - {series: 'retentio_write_conflicts_total{job="ill"}', values: 0+11x60}
      - {series: 'retentio_writes_total{job="ill"}', values: 0+1000x60}
      - {series: 'retentio_write_conflicts_total{job="well"}', values: 0+9x60}
      - {series: 'retentio_writes_total{job="well"}', values: 0+1000x60}
      - {series: 'retentio_jobs_oldest_seconds{job="ill"}', values: 601x60}
      - {series: 'retentio_jobs_oldest_seconds{job="well"}', values: 599x60}
      - {series: 'retentio_jobs_failed{job="ill"}', values: 1x60}
      - {series: 'retentio_jobs_failed{job="well"}', values: 0x60}
      - {series: 'retentio_store_up{job="ill"}', values: 0x60}
      - {series: 'retentio_store_up{job="well"}', values: 1x60}
    promql_expr_test:
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {labels: '{alertname="RetentioRecallSlow",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioContextNearWindow",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioExtractionUnsure",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioRecallFindsLittle",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioStaleItemServed",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioWriteConflicts",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioQueueOld",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioJobsFailed",job="ill"}', value: 1}
          - {labels: '{alertname="RetentioStoreDown",job="ill"}', value: 1}
