"""The daemon's state, in words."""

from llm_gateway_supervisor.protocol import Status


def describe(status: Status) -> str:
    if status.state == "failed":
        return f"failed: {status.failure}"
    if status.state == "stopped":
        return "stopped; it starts on the next call"
    text = f"{status.state}: {status.model}"
    if status.port:
        text += f" on 127.0.0.1:{status.port}"
        if status.port != status.wanted_port:
            text += f" (port {status.wanted_port} is taken by another program)"
    if status.slowed:
        text += f", {status.slowed}"
    return f"{text}, {status.running} running, {status.waiting} waiting"
