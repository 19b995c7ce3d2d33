"""Tells when a sidecar can take requests."""

import httpx
from tenacity import AsyncRetrying, RetryCallState, retry_if_result

from .sidecar import Sidecar


def http_client() -> httpx.AsyncClient:
    # No proxy may see the key, and plain HTTP needs no certificates loaded.
    return httpx.AsyncClient(trust_env=False, verify=False, limits=httpx.Limits(max_keepalive_connections=0))


async def wait_until_ready(sidecar: Sidecar, http: httpx.AsyncClient) -> None:
    """Polls for ever: the caller watches for an exit, and the watchdog for a freeze."""
    await AsyncRetrying(retry=retry_if_result(lambda ready: not ready), wait=_backoff)(is_ready, sidecar, http)


async def is_ready(sidecar: Sidecar, http: httpx.AsyncClient, connect_seconds: float = 0.1) -> bool:
    try:
        # Under WSL2's mirrored networking, connecting to a port that is not open yet hangs.
        health = await http.get(f"{sidecar.url}/health", timeout=httpx.Timeout(5, connect=connect_seconds))
        sidecar.health_replies += 1
        if health.status_code != httpx.codes.OK:
            return False
        # Another llama-server on this port would also answer 200, so ask who it is.
        props = await http.get(f"{sidecar.url}/props", headers={"Authorization": f"Bearer {sidecar.key}"})
    except httpx.HTTPError:
        return False
    return props.status_code == httpx.codes.OK and sidecar.alias in props.text


def _backoff(state: RetryCallState) -> float:
    """Grows with the wait so far, so that it delays no load, short or long, by more than 2% or 5 ms."""
    return min(0.25, max(0.005, (state.seconds_since_start or 0) / 50))
