"""Every alert under promtool, from the exporters' own series: quiet, and then firing."""

import json

import pytest

from olympiad.components.monitoring.alertmanager import alertmanager_config
from olympiad.components.monitoring.dashboards import dashboards
from olympiad.components.monitoring.rules import alerts, rule_groups
from olympiad.lab.commands import run
from tests.events import event

pytestmark = pytest.mark.lab

POD = 'namespace="olympiad", pod="seat-07-0"'
CONTAINER = f'{POD}, container="jupyterlab"'
HOME = 'namespace="olympiad", persistentvolumeclaim="seat-07-home-0a1b2c"'
SHARE = 'namespace="olympiad", persistentvolumeclaim="hall-share-datasets-0a1b2c"'
READY = 'kube_statefulset_status_replicas_ready{namespace="olympiad", statefulset="%s"}'
ENDED = f'kube_pod_container_status_last_terminated_reason{{{CONTAINER}, reason="%s"}}'
UNPLACED = 'namespace="olympiad", pod="jury-01-0", priority_class="olympiad-borrowed"'
POOL = {'kube_node_labels{node="w", label_olympiad_pool="a100"}': "1x40"}
SLICES = 'kube_node_status_allocatable{node="w", resource="nvidia_com_mig_2g_20gb"}'
BACKED_UP = {"backup": {"host": "192.0.2.21", "path": "/srv/olympiad-copy"}}
ASSISTED = {"assistant": {"url": "https://llm.example.org/v1"}}
SEAT, NODE, CARD = 'seat="seat-07"', 'node="w"', 'node="w", gpu="0"'


def on_slices(metric, values):
    return {f'{metric}{{{CARD}, GPU_I_ID="{number}"}}': values for number in (3, 4, 5)}


# A sample every 30 s. All is well for ten minutes, and not for the next ten.
CASES = [
    ("SeatDown", SEAT, {
        READY % "seat-07": "1x9 0 1x9 0x20",
        READY % "jury-01": "0x40",
        f"kube_pod_info{{{UNPLACED}}}": "1x40",
    }),
    ("SeatOutOfMemory", SEAT, {f"container_oom_events_total{{{CONTAINER}}}": "1x35 2x5"}),
    ("SeatOutOfMemory", SEAT, {
        f"kube_pod_container_status_restarts_total{{{CONTAINER}}}": "0x15 1x20 2x5",
        ENDED % "Error": "_x16 1x19 stale",
        ENDED % "OOMKilled": "_x37 1x5",
    }),
    ("MarshalDown", 'deployment="gate"', {
        'kube_daemonset_status_number_available{namespace="olympiad-system", daemonset="gate"}':
            "2x9 1x10 0x20",
    }),
    ("MarshalDown", 'deployment="steward"', {
        'kube_deployment_status_replicas_available'
        '{namespace="olympiad-system", deployment="steward"}': "1x20 0x20",
    }),
    ("HomeNearlyFull", SEAT, {
        f"kubelet_volume_stats_used_bytes{{{HOME}}}": "89x20 91x20",
        f"kubelet_volume_stats_capacity_bytes{{{HOME}}}": "100x40",
    }),
    ("HomeNearlyFull", SEAT, {
        f"kubelet_volume_stats_used_bytes{{{HOME}}}": "1x40",
        f"kubelet_volume_stats_capacity_bytes{{{HOME}}}": "100x40",
        f"kubelet_volume_stats_inodes_used{{{HOME}}}": "89x20 91x20",
        f"kubelet_volume_stats_inodes{{{HOME}}}": "100x40",
    }),
    ("ShareNearlyFull", "", {
        f"kubelet_volume_stats_available_bytes{{{SHARE}}}": "11x20 9x20",
        f"kubelet_volume_stats_capacity_bytes{{{SHARE}}}": "100x40",
    }),
    ("SnapshotsStale", SEAT, {
        f"olympiad_snapshot_age_seconds{{{SEAT}}}": "0+30x8 0+30x4 0+30x4 0 0+30x20",
        'olympiad_snapshot_age_seconds{seat="seat-08"}': "120x40",
    }),
    ("BackupStale", "", {"olympiad_backup_age_seconds": "30x9 150 120x9 150+30x20"}),
    ("AssistantDown", "", {"olympiad_assistant_servers": "1x9 0 0 1x9 stale"}),
    ("AssistantFailing", "", {"olympiad_assistant_failures_total": "0x9 1x10 1+2x20"}),
    ("StewardSilent", "", {
        'kube_deployment_status_replicas_available'
        '{namespace="olympiad-system", deployment="steward"}': "1x40",
        "olympiad_backup_age_seconds": "_x4 30x16 stale",
    }),
    ("SlicesMissing", NODE, POOL | {SLICES: "3x20 2x20"}),
    ("SlicesMissing", NODE, POOL | {SLICES: "3x20 stale"}),
    ("GpuErrors", CARD, on_slices("DCGM_FI_DEV_XID_ERRORS", "0x10 31x9 79x20")),
    ("GpuErrors", CARD, on_slices("DCGM_FI_DEV_ROW_REMAP_FAILURE", "0x20 1x20")),
    ("GpuErrors", CARD, on_slices("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", "4x30 5x10")),
    ("GpuUnwatched", NODE, POOL | {
        SLICES: "3x40",
        'kube_node_status_condition{node="w", condition="Ready", status="true"}': "1x40",
        f"DCGM_FI_DEV_GPU_TEMP{{{CARD}}}": "_x4 60x16 stale",
    }),
    ("GpuThrottled", CARD, on_slices("DCGM_FI_DEV_THERMAL_VIOLATION", "0+2e9x20 5e10+9e9x20")),
    ("NodeLost", NODE, {
        'kube_node_status_condition{node="w", condition="Ready", status="true"}': "1x20 0x20",
        'kube_node_status_condition{node="w", condition="Ready", status="unknown"}': "0x20 1x20",
    }),
    ("NfsSlow", NODE, {
        'node_mountstats_nfs_operations_requests_total{node="w"}': "0+100x40",
        'node_mountstats_nfs_operations_request_time_seconds_total{node="w"}': "0+40x20 860+60x20",
    }),
    ("NfsSilent", NODE, {'node_mountstats_nfs_transport_receives_total{node="w"}': "0+1x20 20x20"}),
    ("CertificateExpiring", 'sans="*.hall"', {
        'traefik_tls_certs_not_after{sans="*.hall", serial="1"}': "1x40",
        'traefik_tls_certs_not_after{sans="*.hall", serial="2"}': f"{7 * 86400 + 900}x40",
    }),
    ("MonitoringBlind", "", {
        READY % "seat-07": "1x40",
        f"container_memory_working_set_bytes{{{CONTAINER}}}": "1x20 stale",
    }),
]  # fmt: skip


def test_every_alert_has_a_case_and_a_runbook():
    assert {alert["alert"] for alert in alerts() if alert["annotations"]["runbook"]} == {
        name for name, *_ in CASES
    }


@pytest.mark.parametrize(("alert", "labels", "series"), CASES, ids=[name for name, *_ in CASES])
def test_quiet_and_then_firing(prometheus, tmp_path, alert, labels, series):
    names = ", ".join(pair.partition("=")[0] for pair in labels.split(", "))
    firing = f'ALERTS{{alertname="{alert}", alertstate="firing"}}'
    expected = [
        {"eval_time": "10m", "expr": f"count_over_time({firing}[10m])", "exp_samples": []},
        {
            "eval_time": "20m",
            "expr": f"count by ({names}) ({firing})",
            "exp_samples": [{"labels": f"{{{labels}}}", "value": 1}],
        },
    ]
    promtool(prometheus, tmp_path, series, expected)


def test_an_xid_is_news_for_half_an_hour_and_another_is_news_again(prometheus, tmp_path):
    firing = 'count(ALERTS{alertname="GpuErrors", alertstate="firing"})'
    expected = [
        {"eval_time": at, "expr": firing, "exp_samples": [{"labels": "{}", "value": 1}] * does}
        for at, does in {"30m": True, "40m": False, "60m": True}.items()
    ]
    promtool(
        prometheus, tmp_path, on_slices("DCGM_FI_DEV_XID_ERRORS", "0x10 48x90 79x30"), expected
    )


def test_the_hall_dashboard_counts_extra_slices_and_what_is_on_them(prometheus, tmp_path):
    extra = 'resource="nvidia_com_mig_1g_20gb"'
    series = POOL | {
        'kube_node_status_condition{node="w", condition="Ready", status="true"}': "1x9",
        f'kube_node_status_allocatable{{node="w", {extra}}}': "2x9",
        f'kube_node_status_allocatable{{node="of-another-pool", {extra}}}': "4x9",
    }
    runs = {f'namespace="olympiad-grading", pod="{it}"': it for it in ("Running", "Succeeded")}
    for pod, phase in (runs | {POD: "Running"}).items():
        series[f'kube_pod_container_resource_requests{{{pod}, node="w", {extra}}}'] = "1x9"
        series[f'kube_pod_status_phase{{{pod}, phase="{phase}"}}'] = "1x9"
    panels = {each["title"]: each for each in dashboards("UTC", extra=True)[0]["panels"]}
    wanted = {"Extra slices": ("", 2), "Runs on them": ("", 1), "Seats on them": ("", 1)}
    wanted["Seats on extra slices"] = f"{SEAT}, {NODE}", 1
    expected = [
        {
            "eval_time": "2m",
            "expr": panels[title]["targets"][0]["expr"],
            "exp_samples": [{"labels": f"{{{labels}}}", "value": value}],
        }
        for title, (labels, value) in wanted.items()
    ]
    promtool(prometheus, tmp_path, series, expected)


def test_the_hall_dashboard_shows_the_assistants_wait(prometheus, tmp_path):
    series = {"olympiad_assistant_replies_total": "0+10x9"}
    series["olympiad_assistant_wait_seconds_total"] = "0+5x9"
    panels = {each["title"]: each for each in dashboards("UTC", assistant=True)[0]["panels"]}
    expr = panels["Wait for a reply to begin"]["targets"][0]["expr"]
    expected = {"eval_time": "4m", "expr": expr, "exp_samples": [{"labels": "{}", "value": 0.5}]}
    promtool(prometheus, tmp_path, series, [expected])


def promtool(prometheus, tmp_path, series, expected):
    given = [{"series": name, "values": values} for name, values in series.items()]
    test = {"interval": "30s", "input_series": given, "promql_expr_test": expected}
    suite = {"rule_files": ["rules.yaml"], "evaluation_interval": "15s", "tests": [test]}
    groups = rule_groups(event(BACKED_UP | ASSISTED))
    (tmp_path / "rules.yaml").write_text(json.dumps({"groups": groups}))
    (tmp_path / "test.yaml").write_text(json.dumps(suite))
    assert "SUCCESS" in run(prometheus / "promtool", "test", "rules", tmp_path / "test.yaml")


def test_alertmanager_accepts_every_receiver(prometheus, tmp_path):
    mail = {
        "to": "a@example.org",
        "sender": "b@example.org",
        "server": "mail.invalid:587",
        "user": "b",
    }
    every = {"webhook": "http://a.invalid", "slack": "#hall", "telegram": -100123, "email": mail}
    secrets = {"slackSecret": "https://b.invalid/x", "telegramSecret": "1:x", "emailSecret": "x: y"}
    for receivers in ({}, every):
        chosen = event({"monitoring.receivers": receivers}).monitoring.receivers
        (file := tmp_path / "alertmanager.yaml").write_text(alertmanager_config(chosen, secrets))
        assert "SUCCESS" in run(prometheus / "amtool", "check-config", file)
