"""Our monitors and rules, given to the real Prometheus Operator, and its result to Prometheus."""

import base64
import gzip
import json
import subprocess

import pytest
import yaml
from rich.console import Console

from olympiad.components.monitoring.rules import rule_groups
from olympiad.config.stack.stackfile import read_event
from olympiad.deploy.downloads import conda
from olympiad.lab.layout import WORKERS
from olympiad.names import MONITORING_NAMESPACE
from tests.lab import go
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("builds the operator"), pytest.mark.release]

VERSION = "2.34.0"
"""Of conda-forge's Prometheus. Debian's cannot discover pods."""
_EVERY = ("podMonitor", "rule", "serviceMonitor")
PROMETHEUS = {  # As the chart makes it of our values, but for the version that the lab has.
    "apiVersion": "monitoring.coreos.com/v1",
    "kind": "Prometheus",
    "metadata": {"name": "hall", "namespace": MONITORING_NAMESPACE},
    "spec": {"version": f"v{VERSION}", "replicas": 0, "scrapeInterval": "2s"}
    | {f"{kind}{part}Selector": {} for kind in _EVERY for part in ("", "Namespace")},
}


@pytest.fixture(scope="module")
def monitored(hall, aloud, tmp_path_factory):
    with aloud():
        programs = go.prometheus_operator(Console(soft_wrap=True))
    hall.lab.kubectl("apply", "--server-side", "-f", str(programs / "crds"))
    hall.lab.kubectl("wait", "--for=condition=Established", "crds", "--all")  # It looks only once.
    log = tmp_path_factory.mktemp("operator") / "log"
    env = {"KUBECONFIG": str(hall.lab.folder / "run/admin.conf")}
    theirs = {"installed": ["kube-prometheus-stack"]}
    with (
        hall.changed(monitoring={"enabled": True}, cluster=theirs),
        hall.serving(log, programs / "operator", "--web.listen-address=127.0.0.1:8089", env=env),
    ):
        hall.up()
        hall.lab.kubectl("apply", "-f-", stdin=json.dumps(PROMETHEUS))
        eventually(lambda: "prometheus-hall" in hall.get("statefulsets", MONITORING_NAMESPACE))
        yield hall


def write_what_it_generated(hall, folder):
    """As the pod would find it, but for how Prometheus logs in to the cluster."""
    packed = hall.get("secrets", MONITORING_NAMESPACE)["prometheus-hall"]["data"]
    text = gzip.decompress(base64.b64decode(packed["prometheus.yaml.gz"])).decode()
    config = yaml.safe_load(text.replace("$(SHARD)", "0").replace("$(POD_NAME)", "prometheus"))
    for job in config["scrape_configs"]:
        job["kubernetes_sd_configs"][0]["kubeconfig_file"] = f"{hall.lab.folder}/run/admin.conf"
    rules = hall.get("configmaps", MONITORING_NAMESPACE)["prometheus-hall-rulefiles-0"]["data"]
    for name, text in rules.items():
        (folder / name).write_text(text)
    (folder / "prometheus.yml").write_text(json.dumps(config | {"rule_files": list(rules)}))
    return [job["job_name"] for job in config["scrape_configs"]]


def test_every_monitor_and_rule_is_taken_up_and_the_pods_are_found(monitored, tmp_path):
    prometheus = conda.installed("prometheus", "Prometheus", [f"prometheus=={VERSION}"]) / "bin"

    def ask(path):
        curl = ("curl", "-sf", "--noproxy", "*", f"127.0.0.1:9091/api/v1/{path}")
        done = subprocess.run(monitored.inside(*curl), capture_output=True)
        return json.loads(done.stdout)["data"] if done.stdout else {}

    def found():
        targets = ask("targets").get("activeTargets", ())
        return sorted(each["labels"]["container"] for each in targets)

    assert sorted(write_what_it_generated(monitored, tmp_path)) == [
        f"podMonitor/{MONITORING_NAMESPACE}/hall/0",
        f"podMonitor/{MONITORING_NAMESPACE}/steward/0",
        f"serviceMonitor/{MONITORING_NAMESPACE}/hall/0",
    ]
    options = (f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data")
    listen = "--web.listen-address=127.0.0.1:9091"
    with monitored.serving(tmp_path / "log", prometheus / "prometheus", *options, listen):
        eventually(lambda: found() == ["steward", *["traefik"] * len(WORKERS)])
        eventually(lambda: ask("query?query=traefik_tls_certs_not_after")["result"])
        loaded = [rule["name"] for group in ask("rules")["groups"] for rule in group["rules"]]
    ours = [
        rule for g in rule_groups(read_event(monitored.event.stack_file)) for rule in g["rules"]
    ]
    assert sorted(loaded) == sorted(rule.get("alert") or rule["record"] for rule in ours)
