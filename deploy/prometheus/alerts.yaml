# Add this file to `rule_files`. The rules group by `job`, so give each store's nodes a job of their own.
# A ratio alerts only on 20 events or more, so that a quiet hour does not wake anyone.
groups:
  - name: retentio
    rules:
      - alert: RetentioRecallSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(retentio_operation_seconds_bucket{operation="recall"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Recall's p99 is over 500 ms. Check CPU, the store, and whether the cache keeps reloading.

      - alert: RetentioContextNearWindow
        expr: sum by (job) (increase(retentio_contexts_near_window_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A context took over 80% of context.model_window. Lower the budget, or correct the setting.

      - alert: RetentioExtractionUnsure
        expr: |
          sum by (job) (increase(retentio_assertions_confidence_total[1h]))
            / (sum by (job) (increase(retentio_assertions_learned_total[1h])) >= 20) < 0.7
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The mean confidence of extraction is under 0.7. Check the extractor and what it is given.

      - alert: RetentioRecallFindsLittle
        expr: |
          sum by (job) (increase(retentio_recalls_with_relevant_hit_total[1h]))
            / (sum by (job) (increase(retentio_recalls_total[1h])) >= 20) < 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Under 20% of recalls have a relevant hit. Check the embedder, and the entity ids that callers send.

      - alert: RetentioStaleItemServed
        expr: sum by (job) (increase(retentio_stale_items_served_total[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: An expired or superseded item was served as current. Unless it expired during the request, report a bug.

      - alert: RetentioWriteConflicts
        expr: |
          sum by (job) (increase(retentio_write_conflicts_total[15m]))
            / (sum by (job) (increase(retentio_writes_total[15m])) >= 20) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of writes conflict. A caller is reusing external ids for other content.

      - alert: RetentioQueueOld
        expr: max by (job) (retentio_jobs_oldest_seconds) > 600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A job has waited over ten minutes. See `retentio jobs list`, and add workers if none has an error.

      - alert: RetentioJobsFailed
        expr: max by (job) (retentio_jobs_failed) > 0
        labels: {severity: warning}
        annotations:
          summary: Jobs have failed for good. See `retentio jobs list --failed`, then run `retentio jobs retry`.

      - alert: RetentioStoreDown
        expr: min by (job) (retentio_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A node cannot reach the store, and answers 503.
