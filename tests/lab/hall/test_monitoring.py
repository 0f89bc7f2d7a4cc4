"""Our rules, dashboards and routing on a real Prometheus and Alertmanager.

They scrape the lab's kubelets, Traefik and a node exporter. The rest is fed; see exporters.py.
"""

import json
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
import yaml

from olympiad.components.monitoring.alertmanager import alertmanager_config
from olympiad.components.monitoring.dashboards import dashboards
from olympiad.components.monitoring.rules import rule_groups
from olympiad.config.stack.sections.monitoring import Receivers
from olympiad.config.stack.stackfile import read_event
from olympiad.lab.layout import DOMAIN, WORKERS
from olympiad.staff.client.visit import Visit
from tests.lab.hall import exporters
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("waits for Prometheus to gather samples")]

VARIABLES = {"$seat": "seat-02", "$__range_s": "60", "$__range": "1m"}


def jobs(hall):
    pki = hall.lab.folder / "run/pki/apiserver-kubelet-client"
    tls = {"cert_file": f"{pki}.crt", "key_file": f"{pki}.key", "insecure_skip_verify": True}
    kubelets = [
        {"targets": [f"{at}:10250"], "labels": {"node": node}} for node, at in WORKERS.items()
    ]
    for path in ("/metrics", "/metrics/cadvisor"):
        yield {
            "metrics_path": path,
            "scheme": "https",
            "tls_config": tls,
            "static_configs": kubelets,
        }
    system = hall.get("pods", "kube-system")
    traefik = [
        f"{pod['status']['podIP']}:9100" for name, pod in system.items() if "traefik" in name
    ]
    yield {"static_configs": [{"targets": [*traefik, f"127.0.0.1:{exporters.PORT}"]}]}
    yield {"static_configs": [{"targets": ["127.0.0.1:9100"], "labels": {"node": "control"}}]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("monitoring")


@pytest.fixture(scope="module")
def ask(hall, prometheus, folder):
    receivers = Receivers(webhook=f"http://127.0.0.1:{exporters.PORT}")
    config = {
        "global": {"scrape_interval": "3s", "evaluation_interval": "3s"},
        "rule_files": ["rules.yaml"],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": ["127.0.0.1:9093"]}]}]},
        "scrape_configs": [job | {"job_name": f"job{n}"} for n, job in enumerate(jobs(hall))],
    }
    for name, text in {
        "prometheus.yml": json.dumps(config),
        "rules.yaml": yaml.safe_dump({"groups": rule_groups(read_event(hall.event.stack_file))}),
        "alertmanager.yml": alertmanager_config(receivers, {}),
        "fed": "".join(exporters.fed(hall.get("pods"), WORKERS)),
    }.items():
        (folder / name).write_text(text)
    own = (f"--config.file={folder}/alertmanager.yml", f"--storage.path={folder}/alerts")
    share = 'mount --bind "$0/../share" /usr/share && exec "$@"'
    with_its_templates = ("unshare", "--mount", "sh", "-c", share, prometheus)
    programs = {
        "prometheus": [
            prometheus / "prometheus",
            f"--config.file={folder}/prometheus.yml",
            f"--storage.tsdb.path={folder}/data",
        ],
        "alertmanager": [
            *with_its_templates,
            prometheus / "prometheus-alertmanager",
            *own,
            "--cluster.listen-address=",
        ],
        "node": [prometheus / "prometheus-node-exporter"],
        "posted": [sys.executable, exporters.__file__, folder / "fed"],
    }

    def ask(query):
        curl = ("curl", "-s", "--noproxy", "*", "--data-urlencode", f"query={query}")
        done = subprocess.run(
            hall.inside(*curl, "127.0.0.1:9090/api/v1/query"), capture_output=True
        )
        return json.loads(done.stdout)["data"]["result"] if done.stdout.startswith(b"{") else []

    with ExitStack() as running:
        for name, command in programs.items():
            log, errors = (
                running.enter_context((folder / f"{name}.{end}").open("w"))
                for end in ("log", "err")
            )
            process = subprocess.Popen(
                hall.inside("setpriv", "--pdeathsig", "KILL", *command), stdout=log, stderr=errors
            )
            running.enter_context(process)
            running.callback(process.kill)
        yield ask


def test_every_dashboard_query_returns_data(ask):
    queries = set()
    for panel in (panel for board in dashboards("UTC") for panel in board["panels"]):
        for query in (target["expr"] for target in panel.get("targets", ())):
            for variable, value in VARIABLES.items():
                query = query.replace(variable, value)
            queries.add(query)
    assert len(queries) > 25

    def answered():
        queries.difference_update([query for query in queries if ask(query)])
        return not queries

    try:
        eventually(answered, seconds=180)
    finally:
        assert queries == set()
    for metric in ("seat:memory:bytes", "seat:home:ratio", "seat:cpu:cores"):
        eventually(lambda metric=metric: len(ask(metric)) == 4)
        assert sorted(each["metric"]["seat"] for each in ask(metric)) == [
            f"seat-0{n}" for n in "1234"
        ]


def test_traefik_reports_the_halls_certificate(ask):
    found = eventually(lambda: ask("traefik_tls_certs_not_after"))
    assert f"*.{DOMAIN}" in {each["metric"]["sans"] for each in found}


def test_an_alert_reaches_the_receiver_with_its_runbook(hall, ask, folder):
    message = json.loads(eventually((folder / "posted.log").read_text).splitlines()[0])
    (alert,) = message["alerts"]
    node = hall.pod("seat-01")["spec"]["nodeName"]
    assert alert["annotations"]["summary"] == f"Card 0 of {node} reports a hardware error"
    assert "dmesg" in alert["annotations"]["runbook"]


def test_grafanas_name_is_served_the_seats_certificate(hall):
    """Its route is in another namespace, and names none."""
    with hall.stranger("seat-01") as seat:
        expected = seat.certificate_end()
    grafana = hall.urls["seat-01"].replace("seat-01", "grafana")
    with closing(Visit(grafana, ssl.create_default_context(cafile=hall.event.authority))) as visit:
        assert visit.certificate_end() == expected
