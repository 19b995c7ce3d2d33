"""Every error that the supervisor raises. Each message names the cause and the next step."""


class SupervisorError(Exception):
    """Trying again will not help until the user has acted."""


class LeaseLostError(SupervisorError):
    """The sidecar or the daemon went away under a lease. A new lease may well work."""


class StartError(SupervisorError):
    """llama-server did not come up."""


class UnfitEngineError(StartError):
    """This engine is broken, too old for the model, or has no code for the GPU. Another might do."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.cause = cause


class SilentStartError(StartError):
    """It gave up, and its log does not say why."""


class TransientStartError(StartError):
    """It died for no reason that a second start is sure to meet again."""


class OutOfMemoryError(TransientStartError):
    """The model did not fit. The driver may still be holding the previous one."""
