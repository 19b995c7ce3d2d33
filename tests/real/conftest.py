import os
import subprocess

import httpx
import pytest

from benchmarks.rig import free_port
from tests.support.world import eventually


@pytest.fixture
async def ollama(real, ollama_binary):
    """A real Ollama on loopback, serving the small model, which `models.toml` lists as `remote`."""
    address = f"127.0.0.1:{free_port()}"
    variables = os.environ | {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "1024"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = real.start("serve", command=[ollama_binary], env=variables, **quiet)

    def is_up():
        try:
            return httpx.get(f"http://{address}", trust_env=False).is_success
        except httpx.TransportError:
            return False

    await eventually(is_up)
    (real.root / "Modelfile").write_text(f"FROM {(real.models / 'small.gguf').resolve()}")
    subprocess.run([ollama_binary, "create", "smol"], cwd=real.root, env=variables, check=True, **quiet)
    entries = f'[remote]\nurl = "http://{address}"\nmodel = "smol"\ntemperature = 0\n'
    entries += f'[absent]\nurl = "http://{address}/v1/"\n'
    (real.models / "models.toml").write_text(entries)
    real.set(model="remote")
    yield real
    server.terminate()  # It then ends its own runner.
    server.wait()
