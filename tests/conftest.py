import os
import shutil
import signal

# Before numpy is imported. Its threads would spin on the cores that the other workers need.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import hypothesis
import pytest

from llm_gateway.inference.embeddings import Embedder
from llm_gateway_supervisor import cores
from tests.support import assets
from tests.support.world import World

MOST_WORKERS = 8
VECTORS = {}

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")

# Under nohup or in a background job these are ignored, which every process that a test signals would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
for number in (signal.SIGHUP, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


def pytest_xdist_auto_num_workers():
    """One more than the cores, since a test often waits for a process."""
    return min(cores.usable() + 1, MOST_WORKERS)


def pytest_collection_modifyitems(items):
    # The longest tests go first, so that all workers end together.
    items.sort(key=lambda item: (item.path.name != "test_soak.py", item.path.parent.name != "real"))
    for item in items:
        if "fake" in item.fixturenames or item.path.parent.name == "real":
            item.add_marker("engine")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def world(tmp_path, monkeypatch):
    """Nothing is installed, and nothing can be downloaded."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    world = World(tmp_path, monkeypatch)
    yield world
    world.close()


@pytest.fixture
def fake(world):
    """The fake engine, with the models `a` and `b`."""
    world.use_fake_engine()
    return world


@pytest.fixture(scope="session")
def real_files():
    return assets.engine(), *assets.models()


@pytest.fixture(scope="session")
def embedding_files():
    return assets.embedding_model()


@pytest.fixture
def embeddings(embedding_files, world, monkeypatch, request):
    """The real embedding model, as a copy that a test may damage. Goes with `fake` and `real` too."""
    shutil.copytree(embedding_files, world.models / embedding_files.name)
    compute = Embedder._vector

    def remembered(embedder, *text_and_length):
        if text_and_length not in VECTORS:
            VECTORS[text_and_length] = compute(embedder, *text_and_length)
        return VECTORS[text_and_length]

    # Many tests embed the same rows. Those of the model itself show that a text's vector never varies.
    if request.path.name != "test_embeddings.py":
        monkeypatch.setattr(Embedder, "_vector", remembered)
    return world


@pytest.fixture(scope="session")
def ollama_binary():
    return assets.ollama()


@pytest.fixture
def real(real_files, world):
    """The real engine, with SmolLM2-135M as `small`, and as `thinker` under a reasoning template."""
    engine, *models = real_files
    for model in models:
        (world.models / model.name).symlink_to(model)
        world.list_model(model.stem, path=model.name, flags=assets.ONE_THREAD)
    world.set(server_bin=engine, model="small")
    return world
