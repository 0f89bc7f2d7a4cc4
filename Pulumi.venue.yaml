# The reference event. Its addresses are examples; docs/settings.md explains every key.
config:
  olympiad:event:
    name: AI Olympiad final
    domain: hall.example.org # seats answer at seat-01.hall.example.org and so on
    timezone: Europe/Moscow
  olympiad:cluster:
    rke2:
      servers: [192.0.2.10]
      ssh: {user: ubuntu}
  olympiad:pools:
    a100:
      hosts: ["192.0.2.[101:122]"]
      cpu: 32
      memory: 256Gi
      gpu: {model: A100-80GB, count: 1, mig: 2g.20gb, extra: 1g.20gb}
  olympiad:seats:
    count: 66
    cpu: 8
    memory: 64Gi
    disk: 20Gi
    image: quay.io/jupyter/pytorch-notebook:cuda12-2026-07-28
  olympiad:storage:
    nfs: {host: 192.0.2.20, path: /srv/olympiad}
  olympiad:network:
    allow: # a seat reaches nothing else
      - {name: contest-system, cidr: 192.0.2.30/32, ports: [443]}
