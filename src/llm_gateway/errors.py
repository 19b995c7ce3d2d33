"""Every error that the gateway raises. Each message names the cause and the next step."""


class GatewayError(Exception):
    """Shown to the user as it is, without a traceback."""


class UsageError(GatewayError):
    """An argument is wrong in itself. The command line exits with 2."""


class PromptTooLongError(GatewayError):
    """The prompt leaves no room for an answer in the model's context."""


class BrokenReplyError(GatewayError):
    """The server failed, or its reply is not whole. A second try may work."""
