# shellcheck shell=bash
# On a server: prints the administrator's kubeconfig.
step "reading the kubeconfig"
cat /etc/rancher/rke2/rke2.yaml
