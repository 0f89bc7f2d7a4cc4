from olympiad.deploy.bundle.chart_images import images_of

MANIFESTS = """
# Source: a template that gave nothing
---
kind: Deployment
metadata: {labels: {app: a, app: b}}
spec:
  template:
    spec:
      initContainers: [{image: "a.invalid/first:1"}]
      containers:
        - image: a.invalid/operator:1.10
          args:
            - --prometheus-config-reloader=a.invalid/reloader:1
            - --thanos-default-base-image=a.invalid/unused:1
---
{kind: Prometheus, spec: {image: "a.invalid/prometheus:3"}}
---
{kind: ConfigMap, data: {image: a picture}}
---
kind: ClusterPolicy
spec:
  validator: {repository: n.invalid, image: validator, version: 1.10}
  toolkit: {enabled: true, repository: n.invalid, image: toolkit, version: "sha256:0f"}
  dcgm: {enabled: false, repository: n.invalid, image: dcgm, version: "4"}
  vfioManager: {enabled: true, repository: n.invalid, image: vfio, version: "1"}
  operator: {runtimeClass: nvidia}
"""


def test_images_are_those_that_pods_run_and_that_operators_start():
    assert images_of(MANIFESTS) == {
        "a.invalid/first:1",
        "a.invalid/operator:1.10",
        "a.invalid/prometheus:3",
        "a.invalid/reloader:1",
        "n.invalid/toolkit@sha256:0f",
        "n.invalid/validator:1.10",
    }
