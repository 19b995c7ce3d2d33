"""What a daemon is started with, and where it keeps its files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .errors import SupervisorError

DEFAULT_PORT = 9000
_LONGEST_SOCKET_PATH = 100  # sun_path holds 108 bytes on Linux and 104 on macOS.


@dataclass(frozen=True)
class DaemonConfig:
    state_dir: Path
    port: int = DEFAULT_PORT
    """0 for any free one."""
    port_required: bool = False
    """The user chose the port, so another one will not do."""
    idle_seconds: float = 600
    api_key: str | None = field(default=None, repr=False)

    @property
    def run_dir(self) -> Path:
        return self.state_dir / "run"

    @property
    def lock(self) -> Path:
        return self.run_dir / "daemon.lock"

    @property
    def socket(self) -> Path:
        return self.run_dir / "daemon.sock"

    @property
    def daemon_log(self) -> Path:
        return self.state_dir / "daemon.log"

    @property
    def sidecar_log(self) -> Path:
        return self.state_dir / "llama-server.log"

    def make_folders(self) -> None:
        try:
            self.state_dir.mkdir(0o700, parents=True, exist_ok=True)
            self.run_dir.mkdir(0o700, exist_ok=True)
            self.run_dir.chmod(0o700)
        except OSError as error:
            raise SupervisorError(
                f"The state folder {self.state_dir} cannot be used: {error.strerror}. "
                "Set LOCAL_LLM_STATE_DIR to a folder that you own."
            ) from error

    @contextmanager
    def socket_address(self) -> Iterator[str]:
        """The socket's path, through a short-lived link where it is too long to bind or connect to."""
        if len(os.fsencode(self.socket)) <= _LONGEST_SOCKET_PATH:
            yield str(self.socket)
            return
        import tempfile

        with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # TMPDIR may be as deep.
            link = Path(folder, "run")
            link.symlink_to(self.run_dir)
            yield str(link / self.socket.name)
