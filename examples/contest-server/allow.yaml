# Add this to olympiad:network in the stack file.
allow:
  - name: contest
    addon: true
    cidr: 10.43.0.12
    ports: [8000]
    hostnames: [contest.hall]
