# What the exporters say, by seat and by node. The alerts and the dashboards read these.
- record: seat:info
  expr: |
    max by (seat, node, priority_class) (
      label_replace(kube_pod_info{namespace="olympiad"}, "seat", "$1", "pod", "(.+)-0"))
- record: seat:up
  # A seat that waits for a slice to borrow is not down.
  expr: |
    max by (seat) (label_replace(
      kube_statefulset_status_replicas_ready{namespace="olympiad"},
      "seat", "$1", "statefulset", "(.+)"))
    unless on (seat) seat:info{priority_class="olympiad-borrowed", node=""}
- record: seat:restarts:total
  expr: |
    max by (seat) (label_replace(
      kube_pod_container_status_restarts_total{namespace="olympiad"}, "seat", "$1", "pod", "(.+)-0"))
- record: seat:cpu:cores
  expr: |
    sum by (seat) (label_replace(
      rate(container_cpu_usage_seconds_total{namespace="olympiad", container="jupyterlab"}[2m]),
      "seat", "$1", "pod", "(.+)-0"))
- record: seat:cpu_throttled:ratio
  expr: |
    max by (seat) (label_replace(
      rate(container_cpu_cfs_throttled_periods_total{namespace="olympiad", container="jupyterlab"}[2m])
      / rate(container_cpu_cfs_periods_total{namespace="olympiad", container="jupyterlab"}[2m]),
      "seat", "$1", "pod", "(.+)-0"))
- record: seat:memory:bytes
  expr: |
    max by (seat) (label_replace(
      container_memory_working_set_bytes{namespace="olympiad", container="jupyterlab"},
      "seat", "$1", "pod", "(.+)-0"))
- record: seat:memory:ratio
  expr: |
    seat:memory:bytes / max by (seat) (label_replace(
      kube_pod_container_resource_limits{namespace="olympiad", resource="memory"},
      "seat", "$1", "pod", "(.+)-0"))
- record: seat:memory_kills:increase5m
  # A kernel that is killed leaves its container running. A server that is killed does not.
  expr: |
    max by (seat) (label_replace(
      increase(container_oom_events_total{namespace="olympiad", container="jupyterlab"}[5m])
      or increase(kube_pod_container_status_restarts_total{namespace="olympiad"}[5m])
        and on (pod) kube_pod_container_status_last_terminated_reason{namespace="olympiad", reason="OOMKilled"},
      "seat", "$1", "pod", "(.+)-0"))
- record: seat:home:ratio
  # Of its bytes or of its number of files, whichever runs out first.
  expr: |
    max by (seat) (label_replace(
      label_replace(
        kubelet_volume_stats_used_bytes{namespace="olympiad", persistentvolumeclaim=~".+-home-.+"}
        / kubelet_volume_stats_capacity_bytes, "of", "bytes", "", "")
      or kubelet_volume_stats_inodes_used{namespace="olympiad", persistentvolumeclaim=~".+-home-.+"}
        / (kubelet_volume_stats_inodes > 0),
      "seat", "$1", "persistentvolumeclaim", "(.+)-home-.+"))
- record: seat:snapshot_age:seconds
  expr: min by (seat) (olympiad_snapshot_age_seconds)
- record: share:used:ratio
  # The datasets have no quota, so their volume reports the whole filesystem.
  expr: |
    max(1 - kubelet_volume_stats_available_bytes{namespace="olympiad", persistentvolumeclaim=~"hall-share-datasets-.+"}
      / kubelet_volume_stats_capacity_bytes)
- record: seat:gpu:ratio
  # DCGM's usual GPU_UTIL does not exist for a slice. This one may never reach 1.
  expr: |
    max by (seat) (label_replace(
      DCGM_FI_PROF_GR_ENGINE_ACTIVE{exported_namespace="olympiad"}, "seat", "$1", "exported_pod", "(.+)-0"))
- record: seat:gpu_memory:bytes
  expr: |
    max by (seat) (label_replace(
      DCGM_FI_DEV_FB_USED{exported_namespace="olympiad"}, "seat", "$1", "exported_pod", "(.+)-0")) * 2^20
- record: seat:gpu_clock:hertz
  expr: |
    max by (seat) (label_replace(
      DCGM_FI_DEV_SM_CLOCK{exported_namespace="olympiad"}, "seat", "$1", "exported_pod", "(.+)-0")) * 1e6
- record: card:throttled:ratio
  # A card's figures are repeated on each of its slices, and must never be summed.
  expr: max by (node, gpu) (rate(DCGM_FI_DEV_THERMAL_VIOLATION[2m])) / 1e9
- record: card:last_error:xid
  # It stays until the next. Those left out are what a contestant's own code causes.
  expr: max by (node, gpu) (DCGM_FI_DEV_XID_ERRORS > 0 != 13 != 31 != 43 != 45 != 68 != 109)
- record: node:up
  expr: max by (node) (kube_node_status_condition{condition="Ready", status="true"})
- record: node:nfs_latency:seconds
  expr: |
    sum by (node) (rate(node_mountstats_nfs_operations_request_time_seconds_total[2m]))
    / (sum by (node) (rate(node_mountstats_nfs_operations_requests_total[2m])) > 0)
