#!/bin/sh
# What matters of RKE2's own: it stops the services, and removes these.
systemctl -q disable --now rke2-server 2>/dev/null
systemctl -q disable --now rke2-agent 2>/dev/null
rm -rf /etc/systemd/system/rke2-*.service /etc/rancher /var/lib/rancher /usr/local/bin/rke2*
