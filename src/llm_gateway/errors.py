"""Every error that the gateway raises. Each message names the cause and the next step."""


class GatewayError(Exception):
    """Shown to the user as it is, without a traceback."""


class UsageError(GatewayError):
    """An argument is wrong in itself. The command line exits with 2."""


class PromptTooLongError(GatewayError):
    """The prompt leaves no room for an answer in the model's context."""

    @property
    def brief(self) -> str:
        return str(self).removeprefix("The prompt is too long: ").partition(". ")[0]


class EngineFailedError(GatewayError):
    """A request has failed, and so has its retry."""


class BrokenReplyError(GatewayError):
    """The server failed, or its reply is not whole. A second try may work."""


class TooLargeError(GatewayError):
    """An input is past a stated limit."""


class FileRefusedError(GatewayError):
    """One file is not to be used. `reason` completes "NAME is …", and groups the files that were skipped."""

    def __init__(self, name: str, reason: str, advice: str) -> None:
        super().__init__(f"{name} is {reason}. {advice}")
        self.name, self.reason = name, reason
