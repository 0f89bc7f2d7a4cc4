# yaml-language-server: $schema=stack.schema.json
# Put in your own names and addresses. `olympiad plan` checks this file, and
# `olympiad settings` lists every key.
config:
  olympiad:event:
    name: AI Olympiad
    domain: hall.example.org # seats answer at seat-01.hall.example.org and so on
    timezone: UTC

  olympiad:cluster:
    rke2: # bare hosts; for a cluster that exists, write `kubeconfig: ~/.kube/config` instead
      servers: [192.0.2.10] # one or three
      ssh: {user: ubuntu} # with your SSH agent, or add `key: ~/.ssh/id_ed25519`

  olympiad:pools: # the workers, in groups of the same hardware
    gpu:
      hosts: ["192.0.2.[101:104]"]
      cpu: 32 # of one worker
      memory: 256Gi
      # Without mig and extra, a seat gets a whole card. `extra` is cut from what the seats leave
      # of it, to run live scores and to take in the seats of a dead worker.
      gpu: {model: A100-80GB, count: 1, mig: 2g.20gb, extra: 1g.20gb}

  olympiad:seats:
    count: 9 # or `roster: roster.csv`, with the column name and, if you like, seat, group and ip
    cpu: 8 # of one seat
    memory: 64Gi
    disk: 20Gi
    # packages: [transformers, timm] # besides the image's; or requirements.txt
    # models: [google-bert/bert-base-uncased] # from Hugging Face, for use with no internet

  olympiad:storage:
    nfs: {host: 192.0.2.20, path: /srv/olympiad} # add `format: /dev/sdb` to give it a blank disk

  # The server keeps a second copy of what matters most. For a whole one, name a machine with room.
  # olympiad:backup: {host: 192.0.2.21, path: /srv/olympiad-copy}

  # A seat reaches nothing but what is listed here.
  # olympiad:network:
  #   allow:
  #     - {name: contest-system, cidr: 192.0.2.30/32, ports: [443]}

  # The jury borrows spare slices, and gives way to a contestant.
  # olympiad:roles:
  #   jury: {count: 1, internet: true}

  # The role that each group of the roster grants.
  # olympiad:groups:
  #   committee: jury
  #   observers: none

  # Without rounds, the hall is simply open. A round's tasks go in tasks/<round>/.
  # Each round begins with empty homes and new passwords, unless it has `reset: false`.
  # olympiad:rounds:
  #   - {name: practice, duration: 1h, practice: true} # started with `olympiad round start`
  #   - {name: day-1, start: "2027-03-01 10:00", duration: 5h, required: ["*/solution.ipynb"]}

  # Alerts show in Grafana, and can be sent on.
  # olympiad:monitoring:
  #   receivers: {webhook: "http://192.0.2.40/alerts"}

  # Every password derives from this, and the file `passphrase` decrypts it. Keep a copy of both.
