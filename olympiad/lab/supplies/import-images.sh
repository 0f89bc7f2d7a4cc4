#!/bin/bash
# usage: import-images.sh STORE ARCHIVE...
# Fills a containerd store. Run it in new namespaces: containerd ends when they do.
set -euo pipefail

store=$1
shift
mount -t tmpfs tmpfs /run
cat >/run/containerd.toml <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.grpc.v1.cri"]
END
containerd --config /run/containerd.toml --root "$store" &
until ctr version >/dev/null 2>&1; do
  kill -0 $!
  sleep 0.2
done
for archive; do ctr --namespace k8s.io images import "$archive"; done
kill $!
wait
