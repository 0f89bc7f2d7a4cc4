"""Stands in for pulumi-command's provider where that is not installed. It runs the real `ssh`.

As there: any change but `triggers` is an update that runs `create` again, a failure quotes the
command and all its output, one trailing newline is dropped, and an upload is repeated only for
another file or path. A refresh finds no drift. Inputs that the program does not use are refused.
"""

import shlex
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.struct_pb2 import Struct
from pulumi.runtime.proto import plugin_pb2, provider_pb2, provider_pb2_grpc

KNOWN = {"addPreviousOutputInEnv", "connection", "create", "logging", "stdin"}
KNOWN |= {"remotePath", "source", "triggers"}


def ssh_command(connection, folder):
    folder.mkdir()
    (folder / "known").write_text(f"pinned {connection['hostKey']}\n")
    options = {
        "BatchMode": "yes",
        "ConnectTimeout": int(connection.get("perDialTimeout", 15)),
        "GlobalKnownHostsFile": "/dev/null",
        "HostKeyAlias": "pinned",
        "IdentityFile": folder / "key",
        "Port": int(connection["port"]),
        "StrictHostKeyChecking": "yes",
        "UserKnownHostsFile": folder / "known",
    }
    if "privateKey" in connection:
        (folder / "key").touch(0o600)
        (folder / "key").write_text(connection["privateKey"])
    if "proxy" in connection:
        *jump, bastion = ssh_command(connection["proxy"], folder / "proxy")
        options["ProxyCommand"] = shlex.join([*jump, "-W", "%h:%p", bastion])
    flags = [f"-o{name}={value}" for name, value in options.items()]
    return ["ssh", "-F", "/dev/null", *flags, f"{connection['user']}@{connection['host']}"]


def apply(inputs, context, before=None):
    if "source" in inputs:
        if before and all(before[key] == inputs[key] for key in ("source", "remotePath")):
            return ParseDict(inputs, Struct())
        path = shlex.quote(inputs["remotePath"])
        command = f"mkdir -p $(dirname {path}) && cat >{path}"
        stdin = Path(inputs["source"]["path"]).read_bytes()
    else:
        command, stdin = inputs["create"], inputs.get("stdin", "").encode()
    with TemporaryDirectory() as folder:
        ssh = ssh_command(inputs["connection"], Path(folder, "ssh"))
        done = subprocess.run([*ssh, command], input=stdin, capture_output=True)
    said = {"stdout": done.stdout.decode(), "stderr": done.stderr.decode()}
    if done.returncode:
        failure = f'Process exited with status {done.returncode}: running "{command}":\n'
        context.abort(grpc.StatusCode.UNKNOWN, failure + "".join(said.values()))
    return ParseDict(
        inputs | {key: text.removesuffix("\n") for key, text in said.items()}, Struct()
    )


class Provider(provider_pb2_grpc.ResourceProviderServicer):
    def GetPluginInfo(self, request, context):
        return plugin_pb2.PluginInfo(version=version("pulumi-command"))

    def Configure(self, request, context):
        return provider_pb2.ConfigureResponse()

    def Check(self, request, context):
        unknown = set(request.news.keys()) - KNOWN
        failures = [provider_pb2.CheckFailure(property=key, reason="unknown") for key in unknown]
        return provider_pb2.CheckResponse(inputs=request.news, failures=failures)

    def Diff(self, request, context):
        return provider_pb2.DiffResponse()  # The engine then compares the inputs.

    def Create(self, request, context):
        outputs = apply(MessageToDict(request.properties), context)
        return provider_pb2.CreateResponse(id=uuid.uuid4().hex, properties=outputs)

    def Update(self, request, context):
        outputs = apply(MessageToDict(request.news), context, MessageToDict(request.olds))
        return provider_pb2.UpdateResponse(properties=outputs)

    def Read(self, request, context):
        unchanged = {"id": request.id, "properties": request.properties, "inputs": request.inputs}
        return provider_pb2.ReadResponse(**unchanged)

    def Delete(self, request, context):
        return Empty()

    def Cancel(self, request, context):
        return Empty()


if __name__ == "__main__":
    server = grpc.server(ThreadPoolExecutor(64))
    provider_pb2_grpc.add_ResourceProviderServicer_to_server(Provider(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(port, flush=True)
    server.wait_for_termination()
