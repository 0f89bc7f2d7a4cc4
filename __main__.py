"""The Pulumi program: read the event, plan it, build it."""

from olympiad.tuning import tune

tune()

from olympiad import deploy, stack  # noqa: E402

with stack.plain_errors():
    plan, keyring = stack.current_plan(), stack.current_keyring()
    deploy.preflight(plan, keyring)
    venue = deploy.build(plan, keyring, stack.current_secrets(plan.event), stack.is_to_wait())
    deploy.export(plan, venue)
