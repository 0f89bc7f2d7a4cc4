"""usage: python -m olympiad.marshal gate | steward | warden | assistant

The steward also starts `historian` and `references` in its own pod.
"""

import asyncio
import logging
import signal
import sys

from olympiad.marshal.errors import Refused

if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        match sys.argv[1:]:
            case ["gate"]:
                from olympiad.marshal import gate

                asyncio.run(gate.main())
            case ["steward"]:
                from olympiad.marshal import steward

                steward.main()
            case ["historian"]:
                from olympiad.marshal.history import historian

                historian.main()
            case ["references"]:
                from olympiad.marshal.references import server

                server.main()
            case ["warden"]:
                from olympiad.marshal import warden

                warden.main()
            case ["assistant"]:
                from olympiad.marshal import assistant_proxy

                asyncio.run(assistant_proxy.main())
            case _:  # An earlier release's commands still try to run here.
                sys.exit("this hall was deployed by a later release of olympiad; use that one")
    except (Refused, OSError) as error:
        sys.exit(str(error))
