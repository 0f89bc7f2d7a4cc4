"""Waiting until a seat answers at its address, as it must for its contestant's browser.

All that this needs is read from the cluster, so it works with no passphrase.
"""

import asyncio
import ssl
import time
from base64 import b64decode
from contextlib import closing

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Seat
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.protocol import COOKIE
from olympiad.names import APP_LABEL, NAMESPACE, SYSTEM_NAMESPACE, WORKSTATION
from olympiad.staff.client.visit import FAILURES, Visit, in_words

PATIENCE_SECONDS = 45
ANSWERS = 5
"""How many answers in a row are needed. Each node has its own Traefik, and they learn of a pod at
different times.
"""
_INGRESSES = f"/apis/networking.k8s.io/v1/namespaces/{NAMESPACE}/ingresses"


async def until_it_answers(access: Access, seat: Seat) -> None:
    key, routes = await access.read_all(
        f"/api/v1/namespaces/{SYSTEM_NAMESPACE}/secrets/marshal-key",
        f"{_INGRESSES}?labelSelector={APP_LABEL}={WORKSTATION}",
    )
    if not routes["items"]:
        raise OlympiadError(f"{seat.id} is running, but has no route; run `olympiad up`")
    tls = routes["items"][0]["spec"]["tls"][0]["secretName"]
    certificate = (await access.read(f"/api/v1/namespaces/{NAMESPACE}/secrets/{tls}"))["data"]
    trust = ssl.create_default_context(cadata=b64decode(certificate["tls.crt"]).decode())
    # Trust this certificate itself, whoever signed it.
    trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN

    keys, state = Keys(b64decode(key["data"]["key"]).decode()), await marshal.state_of(access)
    clock = state.recorded
    cookie = keys.cookie(seat.home, clock.issue(seat.home, seat.spec.timed), clock.moves(seat.home))
    headers = {"Cookie": f"{COOKIE}={cookie}", "Connection": "close"}
    with closing(Visit(seat.url, trust, 10, keys.staff_pass(seat.home))) as visit:
        in_a_row, patience = 0, time.monotonic() + PATIENCE_SECONDS
        while in_a_row < ANSWERS:
            try:
                visit.request("GET", "/api", headers=headers).raise_for_status()
                in_a_row += 1
            except FAILURES as failure:
                in_a_row = 0
                if time.monotonic() > patience:
                    raise OlympiadError(
                        f"{seat.id} is running, but {seat.url} does not answer this machine: "
                        + in_words(failure)
                    ) from None
            await asyncio.sleep(0.2)
