"""Every error that the gateway raises. Each message names the cause and the next step."""


class GatewayError(Exception):
    """Shown to the user as it is, without a traceback."""


class UsageError(GatewayError):
    """An argument is wrong in itself. The command line exits with 2."""


class RefusedError(GatewayError):
    """This request is not taken, though another may be. `brief` is the cause alone, for a row's `error`."""

    def __init__(self, message: str, brief: str | None = None) -> None:
        super().__init__(message)
        self.brief = brief or message


class HintRefusedError(RefusedError):
    """The server's complaint names fields that the request can do without."""

    def __init__(self, message: str, brief: str, fields: frozenset[str]) -> None:
        super().__init__(message, brief)
        self.fields = fields


class GarbledError(RefusedError):
    """A secret cannot be put back into the answer, since the model has changed its placeholder."""


class PromptTooLongError(RefusedError):
    """The prompt leaves no room for an answer in the model's context."""

    @classmethod
    def because(cls, brief: str, advice: str) -> "PromptTooLongError":
        return cls(f"The prompt is too long: {brief}. {advice}", brief)


class RequestFailedError(GatewayError):
    """A request has failed, and so has its retry."""


class BrokenReplyError(GatewayError):
    """The server failed, or its reply is not whole. A second try may work."""


class BusyError(BrokenReplyError):
    """The server asks to be tried later: after `seconds`, if it has said."""

    def __init__(self, message: str, seconds: float | None) -> None:
        super().__init__(message)
        self.seconds = seconds


class StillBusyError(GatewayError):
    """A request has waited for a busy server as long as it may."""


class UnwrittenError(GatewayError):
    """A model has given no whole answer. The message completes "The model …"."""

    def __init__(self, cause: str, *, lacked_room: bool = False) -> None:
        super().__init__(cause)
        self.lacked_room = lacked_room


class NotStartedError(GatewayError):
    """The user's command could not be started. `status` is what a shell would exit with."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class TooLargeError(GatewayError):
    """An input is past a stated limit."""


class FileRefusedError(GatewayError):
    """One file is not to be used. `reason` completes "NAME is …", and groups the files that were skipped."""

    def __init__(self, name: str, reason: str, advice: str) -> None:
        super().__init__(f"{name} is {reason}. {advice}")
        self.name, self.reason = name, reason
