from llm_gateway import settings
from llm_gateway.engine import binary


def place(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


def test_each_place_outranks_the_ones_after_it(world, monkeypatch):
    monkeypatch.setenv("PATH", str(world.project / "path"))
    for folder in ("path", "vendor/llama.cpp/build/bin", "bin", "vendor/conda/bin", "vendor/native/bin"):
        expected = place(world.project / folder / "llama-server")
        assert binary.find(settings.load()).path == expected
    world.set(server_bin=place(world.root / "mine"))
    assert binary.find(settings.load()).path == world.root / "mine"


def test_only_the_engine_in_bin_gets_the_old_builds_libraries(world):
    old = place(world.project / "vendor/llama.cpp/build/bin/libllama.so").parent
    place(world.project / "bin/llama-server")
    assert binary.find(settings.load()).library_dir == old
    place(world.project / "vendor/conda/bin/llama-server")
    own = place(world.project / "vendor/conda/lib/libllama.so").parent
    assert binary.find(settings.load()).library_dir == own.resolve()
