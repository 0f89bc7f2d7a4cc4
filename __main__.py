"""The Pulumi program: read the event, plan it, build it."""

from olympiad import deploy, stack
from olympiad.config.plan import make_plan

with stack.plain_errors():
    plan = make_plan(stack.current_event())
    deploy.preflight(plan)
    venue = deploy.build(plan, stack.current_keyring(), stack.dns_secret(plan.event))
    deploy.export(venue)
