"""What cannot run in the lab, against its makers' own files."""

import re

import pytest
import yaml
from jsonschema import Draft7Validator

from olympiad.components.charts import VALUES
from olympiad.components.charts.gpu_operator import node_labels
from olympiad.components.monitoring.dashboards import dashboards
from olympiad.components.monitoring.rules import rule_groups
from olympiad.components.rke2.files import manifests, packaged_values
from tests.events import event, objects, own_cluster, run_program
from tests.upstream import upstream

HARDWARE = {"cpu": 64, "memory": "512Gi"}
EVERYTHING = {
    "sources": {"proxy": "http://192.0.2.1:3128", "noProxy": "192.0.2.0/24"},
    "pools.h200": HARDWARE | {"hosts": "h", "gpu": {"model": "H200", "count": 8, "mig": "1g.35gb"}},
    "pools.old": HARDWARE | {"hosts": "o", "gpu": {"model": "A100-40GB", "mig": "1g.10gb"}},
    "pools.new": HARDWARE | {"hosts": "n", "gpu": {"model": "H100", "mig": "1g.10gb"}},
    "pools.whole": HARDWARE | {"hosts": "w", "gpu": {"model": "L40S", "driver": "host"}},
}
EVENT = event(EVERYTHING)
OURS = {name: values(EVENT) for name, values in VALUES.items()} | packaged_values(EVENT)
FOLDERS = {
    "cert-manager": f"cert-manager-{EVENT.versions.cert_manager}",
    "csi-driver-nfs": f"csi-driver-nfs-{EVENT.versions.csi_driver_nfs}",
    "gpu-operator": f"gpu-operator-{EVENT.versions.gpu_operator}",
    "kube-prometheus-stack": f"kube-prometheus-stack-{EVENT.versions.kube_prometheus_stack}",
    "rke2-traefik": "rke2-traefik-40.1.009",
}
OF_SUBCHARTS = {  # Their values.yaml is not among the files.
    "grafana.fullnameOverride",
    "grafana.grafana.ini",
    "kube-state-metrics.metricLabelsAllowlist",
}


def load(name):
    return yaml.load(upstream(name).read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def unknown(ours, defaults, text, path=""):
    """Keys that are not in a chart's values.yaml, either set or in a comment."""
    for key, value in ours.items():
        if key not in defaults:
            if not re.search(rf"^\s*#\s*{re.escape(key)}:", text, re.M):
                yield f"{path}{key}"
        elif isinstance(value, dict) and defaults[key]:  # An empty default takes any keys.
            yield from unknown(value, defaults[key], text, f"{path}{key}.")


def closed(schema):
    """The API server drops a field that the CRD lacks. Here that is an error."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    shut = {"additionalProperties": False} if "properties" in schema and "type" in schema else {}
    return shut | {key: closed(value) for key, value in schema.items()}


def validator(crd, *path):
    (schema,) = (each["schema"]["openAPIV3Schema"] for each in load(crd)["spec"]["versions"])
    for key in path:
        schema = schema["properties"][key]
    return Draft7Validator(closed(schema))


@pytest.mark.parametrize("chart", FOLDERS)
def test_every_value_exists_in_its_chart(chart):
    name = f"{FOLDERS[chart]}/values.yaml"
    defaults, text = load(name), upstream(name).read_text()
    assert set(unknown(OURS[chart], defaults, text)) <= OF_SUBCHARTS
    assert list(unknown({"misspelt": 1}, defaults, text)) == ["misspelt"]


@pytest.mark.parametrize(
    ("chart", "folder"),
    [("cert-manager", FOLDERS["cert-manager"]), ("rke2-traefik", "traefik-40.1.0")],
)
def test_values_pass_the_charts_schema(chart, folder):
    errors = Draft7Validator(load(f"{folder}/values.schema.json")).iter_errors(OURS[chart])
    # Whatever is required comes from the chart's own defaults.
    assert [error.message for error in errors if error.validator != "required"] == []


@pytest.mark.parametrize("part", OURS["gpu-operator"])
def test_gpu_values_pass_the_crd_that_the_chart_copies_them_to(part):
    values = OURS["gpu-operator"][part]
    if part in ("dcgmExporter", "migManager"):  # The chart makes a ConfigMap of the rest.
        values = values | {"config": {"name": values["config"]["name"]}}
    if part == "driver":  # The chart renames this.
        policy = dict(values["upgradePolicy"])
        policy["podDeletion"] = policy.pop("gpuPodDeletion")
        values = values | {"upgradePolicy": policy}
    crd = f"{FOLDERS['gpu-operator']}/crds/nvidia.com_clusterpolicies.yaml"
    validator(crd, "spec", part).validate(values)


def test_each_pool_is_cut_as_its_own_card_allows():
    text = OURS["gpu-operator"]["migManager"]["config"]["data"]["config.yaml"]
    layouts = yaml.safe_load(text)["mig-configs"]
    labels = {name: node_labels(pool.gpu) for name, pool in EVENT.pools.items()}
    cuts = {
        name: layouts[label["nvidia.com/mig.config"]][0].get("mig-devices")
        for name, label in labels.items()
    }
    assert cuts == {
        "a100": {"2g.20gb": 3, "1g.20gb": 1},
        "h200": {"1g.35gb": 4},
        "old": {"1g.10gb": 4},
        "new": {"1g.10gb": 7},
        "whole": None,
    }
    assert labels["whole"]["nvidia.com/gpu.deploy.driver"] == "false"


def test_rke2s_chart_settings_pass_their_crd():
    crd = validator("helm-controller-v0.17.7/crds/helm.cattle.io_helmchartconfigs.yaml")
    first, second = manifests(EVENT, "192.0.2.10").values()
    for text in (first, second):
        crd.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    "acme",
    [
        None,
        {"dns": "cloudflare"},
        {"dns": "digitalocean"},
        {"dns": "route53", "accessKeyId": "AKIA"},
        {"dns": "rfc2136", "nameserver": "192.0.2.53:53", "keyName": "hall"},
    ],
)
def test_the_issuer_and_the_certificate_pass_their_crds(acme):
    tls = {"tls.acme": acme and acme | {"email": "a@example.org"}}
    recording = run_program({"seats.count": 1, "pools.a100.hosts": "w"} | tls, preview=True)
    found = {}
    for kind in ("Issuer", "Certificate"):
        (found[kind],) = objects(recording, kind).values()
        crd = validator(f"{FOLDERS['cert-manager']}/crds/cert-manager.io_{kind.lower()}s.yaml")
        crd.validate(found[kind])
        assert not crd.is_valid(found[kind] | {"spec": found[kind]["spec"] | {"misspelt": 1}})
    spec = found["Certificate"]["spec"]
    assert spec["issuerRef"]["name"] == found["Issuer"]["metadata"]["name"]
    ingress = objects(recording, "Ingress")["seats"]
    assert ingress["spec"]["tls"][0]["secretName"] == spec["secretName"]


@pytest.mark.parametrize("kind", ["PodMonitor", "PrometheusRule", "ServiceMonitor"])
def test_monitoring_objects_pass_their_crds(kind):
    recording = run_program({"seats.count": 1, "pools.a100.hosts": "w"}, preview=True)
    crd = validator(f"{FOLDERS['kube-prometheus-stack']}/crds/crd-{kind.lower()}s.yaml")
    crd.validate(objects(recording, kind)["hall"])


def test_the_gates_middlewares_pass_traefiks_crd_and_are_those_that_routes_name(tmp_path):
    recording = run_program(own_cluster(tmp_path) | {"seats.count": 1})
    middlewares, routes = (objects(recording, kind).values() for kind in ("Middleware", "Ingress"))
    crd = validator(f"{FOLDERS['rke2-traefik']}/crds/traefik.io_middlewares.yaml")
    for middleware in middlewares:
        crd.validate(middleware)
    key = "traefik.ingress.kubernetes.io/router.middlewares"
    named = ",".join(filter(None, (each["metadata"]["annotations"].get(key) for each in routes)))
    made = {"{namespace}-{name}@kubernetescrd".format(**each["metadata"]) for each in middlewares}
    assert set(named.split(",")) == made


def test_every_gpu_metric_is_collected_and_is_one_of_dcgms():
    def names(text):
        return set(re.findall(r"DCGM_FI_\w+", text))

    collected = names(OURS["gpu-operator"]["dcgmExporter"]["config"]["data"])
    known = names(upstream("dcgm-exporter-4.5.3-4.8.2/dcp-metrics-included.csv").read_text())
    assert names(repr([rule_groups(EVENT), dashboards("UTC")])) == collected <= known
