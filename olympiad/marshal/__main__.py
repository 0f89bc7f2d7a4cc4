"""usage: python -m olympiad.marshal gate | steward | warden | COMMAND JSON

A command takes its arguments as a JSON object, and prints its result as JSON.
"""

import asyncio
import json
import logging
import signal
import sys
from typing import Any

from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.protocol import REFUSED_STATUS


def run_command(name: str, arguments: dict[str, Any]) -> object:
    from olympiad.marshal.api import commands

    return getattr(commands, name)(**arguments)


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
            case ["warden"]:
                from olympiad.marshal import warden

                warden.main()
            case [name, arguments]:
                if (result := run_command(name, json.loads(arguments))) is not None:
                    print(json.dumps(result))
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(REFUSED_STATUS)
    except OSError as error:
        sys.exit(str(error))
