# Each alert carries its runbook, which Grafana also shows. Neither needs the internet.
- alert: SeatDown
  expr: seat:up == 0
  for: 1m
  labels: {severity: critical}
  annotations:
    summary: "{{ $labels.seat }} is down"
    runbook: >-
      `olympiad status` says why. If its worker is down, see NodeLost.
      Otherwise run `olympiad seat restart SEAT`. Saved files are kept.
- alert: MarshalDown
  expr: |
    max by (deployment) (
      kube_deployment_status_replicas_available{namespace="olympiad-system"}
      or label_replace(kube_daemonset_status_number_available{namespace="olympiad-system"},
        "deployment", "$1", "daemonset", "(.+)")) == 0
  for: 30s
  labels: {severity: critical}
  annotations:
    summary: "The {{ $labels.deployment }} is down"
    runbook: >-
      With no gate nobody can log in or save. With no steward there are no snapshots, and tasks are
      not released; it needs the share. With no warden no seat leaves a lost worker.
      `kubectl describe pods -n olympiad-system` says why.
- alert: SeatOutOfMemory
  expr: seat:memory_kills:increase5m > 0
  labels: {severity: warning}
  annotations:
    summary: "{{ $labels.seat }} ran out of memory"
    runbook: >-
      A process of the contestant's was killed, most likely a kernel. Its variables are lost and
      the files are not. They should shut down other kernels, and empty /tmp and /dev/shm, which
      count as memory.
- alert: HomeNearlyFull
  expr: seat:home:ratio > 0.9
  for: 1m
  labels: {severity: warning}
  annotations:
    summary: "The home of {{ $labels.seat }} is {{ $value | humanizePercentage }} full"
    runbook: >-
      Saving fails when it is full. The contestant should delete checkpoints, or ~/.cache. To give
      everyone more, raise seats.disk and run `olympiad up`; no seat restarts.
- alert: ShareNearlyFull
  expr: share:used:ratio > 0.9
  for: 1m
  labels: {severity: critical}
  annotations:
    summary: "The share is {{ $value | humanizePercentage }} full"
    runbook: >-
      When it is full, nobody can save. On the storage machine, move away what is not needed from
      datasets/, models/ and volumes/. Leave homes/ alone.
- alert: SnapshotsStale
  # history.every is at most two minutes.
  expr: seat:snapshot_age:seconds > 240
  for: 1m
  labels: {severity: critical}
  annotations:
    summary: "{{ $labels.seat }} has had no snapshot for {{ $value | humanizeDuration }}"
    runbook: >-
      Its newer work is in no history and no second copy. If it is every seat, see NfsSilent and
      ShareNearlyFull. Otherwise `kubectl logs -n olympiad-system deployment/steward` and the
      journal's entry "no snapshot" say why. Deleting the steward's pod disturbs no contestant.
- alert: BackupStale
  expr: backup:age:seconds > 120
  for: 1m
  labels: {severity: critical}
  annotations:
    summary: "The second copy is {{ $value | humanizeDuration }} old"
    runbook: >-
      `olympiad status` says why, if the backup host can still reach the share. Otherwise run
      `journalctl -u olympiad-copy` and `df` on that host. If there has never been a copy,
      `olympiad up` sets it up or says why it cannot. Just after a deadline it may only be
      busy with the frozen work. If the share is lost: `olympiad round pause`, name a new share,
      `olympiad up --no-wait --override REASON`, and `olympiad backup restore`.
- alert: StewardSilent
  expr: |
    max(kube_deployment_status_replicas_available{namespace="olympiad-system", deployment="steward"}) > 0
    unless on () olympiad_backup_age_seconds
  for: 5m
  labels: {severity: warning}
  annotations:
    summary: The steward runs, but gives Prometheus no metrics
    runbook: >-
      SnapshotsStale and BackupStale cannot fire. If `olympiad backup restore` was interrupted, the
      steward is waiting for it, so run it again. Otherwise check that Prometheus selects the
      PodMonitor "steward" in the namespace olympiad-monitoring.
- alert: SlicesMissing
  expr: node:slices:missing > 0
  for: 2m
  labels: {severity: critical}
  annotations:
    summary: "{{ $labels.node }} lacks {{ $value }} of its slices"
    runbook: >-
      A seat that restarts may find no GPU. Read the logs of that node's pods in the namespace
      gpu-operator. If its seats have lost their GPUs, `olympiad node evacuate NODE` moves
      them to spare slices.
- alert: GpuErrors
  expr: |
    max by (node, gpu) (
      (card:last_error:xid unless card:last_error:xid == card:last_error:xid offset 30m)
      or DCGM_FI_DEV_ROW_REMAP_FAILURE > 0
      or increase(DCGM_FI_DEV_ECC_DBE_VOL_TOTAL[10m]) > 0)
  labels: {severity: critical}
  annotations:
    summary: "Card {{ $labels.gpu }} of {{ $labels.node }} reports a hardware error"
    runbook: >-
      `dmesg | grep Xid` on that node names it. Run `olympiad check` for the seats there. If they
      fail, `olympiad node evacuate NODE` moves them to spare slices.
- alert: GpuUnwatched
  expr: (node:slices:missing and on (node) node:up == 1) unless on (node) DCGM_FI_DEV_GPU_TEMP
  for: 5m
  labels: {severity: warning}
  annotations:
    summary: "Nothing reports on the cards of {{ $labels.node }}"
    runbook: >-
      GpuErrors and GpuThrottled cannot fire for it. Read the log of its nvidia-dcgm-exporter pod,
      in the namespace gpu-operator. Deleting that pod disturbs no contestant.
- alert: GpuThrottled
  expr: card:throttled:ratio > 0.1
  for: 2m
  labels: {severity: warning}
  annotations:
    summary: "Card {{ $labels.gpu }} of {{ $labels.node }} is slowed by heat"
    runbook: >-
      Its seats compute more slowly than the others; the dashboard Fairness shows by how much.
      Check that machine's fans and air intake, and tell the jury.
- alert: NodeLost
  expr: node:up == 0
  for: 30s
  labels: {severity: critical}
  annotations:
    summary: "{{ $labels.node }} does not answer"
    runbook: >-
      Its seats move to spare slices by themselves, with their files and passwords; their kernels
      are lost. `olympiad status` names any that are stranded, which `olympiad seat shelter` can
      start on extra slices. `olympiad round status` proposes extra time.
      If its seats have moved, switch it off before you plug it in again.
- alert: NfsSlow
  expr: node:nfs_latency:seconds > 0.5
  for: 2m
  labels: {severity: warning}
  annotations:
    summary: "NFS takes {{ $value | humanizeDuration }} to answer {{ $labels.node }}"
    runbook: >-
      If it is one node, check its link. If it is all, run `iostat -x 2` on the NFS server. The
      dashboard Nodes and storage shows which node's seats make the traffic.
- alert: NfsSilent
  # Even an idle client hears from its server every minute.
  expr: sum by (node) (increase(node_mountstats_nfs_transport_receives_total[2m])) == 0
  for: 30s
  labels: {severity: critical}
  annotations:
    summary: "NFS does not answer {{ $labels.node }}"
    runbook: >-
      Saves are waiting, and finish when it is back, so do not restart seats. Check the server's
      power and cable, then `systemctl status nfs-server` there.
- alert: AssistantDown
  expr: assistant:servers:missing > 0
  for: 2m
  labels: {severity: warning}
  annotations:
    summary: "The assistant lacks {{ $value }} of its servers"
    runbook: >-
      `olympiad check 1` says why. A server gives up its slice to a seat that needs it, and takes
      minutes to load its model. If none is left, announce that: no message is used up meanwhile.
- alert: AssistantFailing
  expr: sum(increase(olympiad_assistant_failures_total[2m])) > 2
  labels: {severity: warning}
  annotations:
    summary: The assistant's model fails to answer, or is too busy
    runbook: >-
      `kubectl logs -n olympiad-system deployment/assistant` has each failure. If the dashboard Hall
      shows a long queue, raise assistant.replicas (or, with assistant.url, assistant.atOnce) and run
      `olympiad up`, which a running round allows. A message that fails is not used up.
- alert: CertificateExpiring
  # Traefik goes on reporting a certificate that was replaced, so only the latest counts.
  expr: max by (sans) (traefik_tls_certs_not_after) - time() < 7 * 86400
  labels: {severity: warning}
  annotations:
    summary: "The certificate for {{ $labels.sans }} has {{ $value | humanizeDuration }} left"
    runbook: >-
      If it is your own, replace the files that tls names and run `olympiad up`; no seat restarts.
      Otherwise `kubectl describe certificate -n olympiad` says why it was not renewed.
- alert: MonitoringBlind
  expr: absent(seat:up) or absent(seat:memory:bytes)
  for: 5m
  labels: {severity: warning}
  annotations:
    summary: Prometheus sees no seats
    runbook: >-
      The other alerts cannot fire. Use `olympiad status --watch` meanwhile, and look at the pods
      in the namespace olympiad-monitoring.
