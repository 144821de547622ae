# For `dagster dev` in this checkout: it shares the history that `tldr-assets run` writes.
storage:
  sqlite:
    base_dir: data/dagster

telemetry:
  enabled: false

# Otherwise a newsletter's sign-up form covers the UI.
nux:
  enabled: false

# The runs of a schedule or sensor go one at a time, oldest days first, because each day looks back on earlier ones.
concurrency:
  runs:
    tag_concurrency_limits:
      - key: dagster/schedule_name
        value:
          applyLimitPerUniqueValue: true
        limit: 1
      - key: dagster/sensor_name
        value:
          applyLimitPerUniqueValue: true
        limit: 1

# Ends a run whose process has died, so that it can't hold up that queue.
run_monitoring:
  enabled: true
  max_runtime_seconds: 21600

# Steps log through Dagster, so capturing their output would only cost two processes a run.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
