"""The Pulumi program: read the event, plan it, build it."""

from olympiad import deploy, stack

with stack.plain_errors():
    plan = stack.current_plan()
    deploy.preflight(plan)
    venue = deploy.build(plan, stack.current_keyring(), stack.current_secrets(plan.event))
    deploy.export(venue)
