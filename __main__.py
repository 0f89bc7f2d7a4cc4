"""The Pulumi program: read the event, plan it, build it."""

from olympiad import deploy, stack

with stack.plain_errors():
    plan, keyring = stack.current_plan(), stack.current_keyring()
    deploy.preflight(plan, keyring)
    deploy.export(plan, deploy.build(plan, keyring, stack.current_secrets(plan.event)))
