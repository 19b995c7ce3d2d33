"""Checks the installation. Loads no model, and starts no daemon."""

import asyncio
from dataclasses import dataclass

from llm_gateway_supervisor import client
from llm_gateway_supervisor.errors import SupervisorError

from . import binary
from .errors import GatewayError
from .tasks import status
from .window import Window


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str

    def __str__(self) -> str:
        return f"{'ok' if self.ok else 'FAIL':4} {self.name}: {self.detail}"


async def examine(window: Window) -> list[Check]:
    async def engine() -> str:
        found = binary.find(window.settings)
        await asyncio.to_thread(found.probe)
        return str(found.path)

    async def model() -> str:
        active = window.model()
        active.check()
        return f"{active.name} is present"

    async def sidecar() -> str:
        state = await client.status(window.settings.daemon)
        if state.state == "failed":
            raise GatewayError(status.describe(state))
        return status.describe(state)

    checks = []
    for check in (engine, model, sidecar):
        try:
            checks.append(Check(check.__name__, True, await check()))
        except (GatewayError, SupervisorError) as error:
            checks.append(Check(check.__name__, False, str(error)))
    return checks
