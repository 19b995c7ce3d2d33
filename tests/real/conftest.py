import os
import subprocess

import httpx
import pytest

from tests.support import assets
from tests.support.world import eventually


@pytest.fixture
def shallow(real):
    """For a test that needs no sense in the answers. Goes with `ollama` too."""
    real.list_model("shallow", path=str(assets.shallow_model()), flags=assets.ONE_THREAD)
    real.set(model="shallow")
    return real


@pytest.fixture
async def ollama(real, ollama_binary, request):
    """A real Ollama on loopback, serving the small model, which `models.toml` lists as `remote`."""
    address = f"127.0.0.1:{real.claim_port()}"
    variables = os.environ | {"OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "512"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = real.start("serve", command=[ollama_binary], env=variables, **quiet)

    def is_up():
        try:
            return httpx.get(f"http://{address}", trust_env=False).is_success
        except httpx.TransportError:
            return False

    await eventually(is_up)
    # With Ollama's own penalty for repeats, whether so small a model copies from its prompt depends on the processor.
    parameters = "PARAMETER repeat_penalty 1\nPARAMETER num_thread 1"
    model = assets.shallow_model() if "shallow" in request.fixturenames else (real.models / "small.gguf").resolve()
    (real.root / "Modelfile").write_text(f"FROM {model}\n{parameters}")
    subprocess.run([ollama_binary, "create", "smol"], cwd=real.root, env=variables, check=True, **quiet)
    real.list_model("remote", url=f"http://{address}", model="smol", temperature=0)
    real.list_model("absent", url=f"http://{address}/v1/")
    real.set(model="remote")
    yield real
    server.terminate()  # It then ends its own runner.
    server.wait()
