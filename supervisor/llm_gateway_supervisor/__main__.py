"""The autostarted daemon. It closes its standard output once it is ready, which the client waits for."""

import os
import sys
from pathlib import Path

from . import election, logs
from .config import DaemonConfig
from .errors import SupervisorError


def main() -> None:
    if os.fork():  # The daemon is nobody's child, so no window has to reap it.
        os._exit(0)
    state_dir, port, port_required, idle_seconds = sys.argv[1:5]
    config = DaemonConfig(Path(state_dir), int(port), port_required == "1", float(idle_seconds))
    try:
        office = election.stand(config)
    except SupervisorError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error}. Set LOCAL_LLM_STATE_DIR to a folder on a local disk with free space.")
    if office is None:
        return
    # Only the winner pays for these imports, and one that fails still reaches the client.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]  # Its command line, which would load rich.
    import asyncio

    from .daemon import Daemon

    with logs.open_fresh(config.daemon_log) as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    asyncio.run(Daemon(config, office).run())


main()
