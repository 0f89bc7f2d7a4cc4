"""Series of the exporters that cannot run in the lab, in their own names and labels.

Run as a program, it serves a file of them with {t} for the time, and logs what is posted to it.
"""

import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

PORT = 9400


def series(name, value, **labels):
    pairs = ",".join(f'{key}="{text}"' for key, text in labels.items())
    return f"{name}{{{pairs}}} {value}\n"


def fed(pods, nodes):
    """kube-state-metrics, DCGM on MIG, and the node exporter on an NFS client."""
    for name, pod in pods.items():
        node, its = pod["spec"]["nodeName"], {"namespace": "olympiad", "pod": name}
        inside = its | {"container": "jupyterlab"}
        yield series("kube_pod_info", 1, node=node, priority_class="", **its)
        yield series(
            "kube_statefulset_status_replicas_ready", 1, namespace="olympiad", statefulset=name[:-2]
        )
        yield series("kube_pod_container_status_restarts_total", 0, **inside)
        yield series(
            "kube_pod_container_resource_limits", 2**31, resource="memory", unit="byte", **inside
        )
        # Prometheus renames the labels that clash with the exporter's own.
        slice_ = {f"exported_{key}": text for key, text in inside.items()}
        slice_ |= {"node": node, "gpu": 0, "GPU_I_PROFILE": "2g.20gb", "GPU_I_ID": name[5:7]}
        for metric, value in {
            "PROF_GR_ENGINE_ACTIVE": 0.5,
            "DEV_FB_USED": 1000,
            "DEV_SM_CLOCK": 1410,
            "DEV_GPU_TEMP": 60,
            "DEV_THERMAL_VIOLATION": 0,
            "DEV_XID_ERRORS": 79 if name == "seat-01-0" else 0,
        }.items():
            yield series(f"DCGM_FI_{metric}", value, **slice_)
    for node in nodes:
        yield series("kube_node_labels", 1, node=node, label_olympiad_pool="simulated")
        yield series("kube_node_status_condition", 1, node=node, condition="Ready", status="true")
        yield series(
            "kube_node_status_allocatable", 3, node=node, resource="nvidia_com_mig_2g_20gb"
        )
        for metric in (
            "operations_requests",
            "operations_request_time_seconds",
            "total_read_bytes",
            "total_write_bytes",
        ):
            yield series(f"node_mountstats_nfs_{metric}_total", "{t}", node=node, export="nfs:/srv")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(Path(sys.argv[1]).read_text().replace("{t}", str(time.time())).encode())

    def do_POST(self):
        print(self.rfile.read(int(self.headers["Content-Length"])).decode().strip(), flush=True)
        self.send_response(200)
        self.end_headers()


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
