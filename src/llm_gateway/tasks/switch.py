"""Changes a window's active model."""

import time

from ..inference.completion import Listener
from ..models import catalog
from .window import Window


async def switch(window: Window, name: str, listener: Listener) -> str:
    """The old choice stands unless the new model loads."""
    model = catalog.find(window.settings, name)
    started = time.monotonic()
    slowed = await window.dispatcher.load(model, listener)
    window.switched_to = model.name
    where = f", {slowed}" if slowed else ""
    return f"Active model: {model.name} (ready in {time.monotonic() - started:.1f} s{where})"
