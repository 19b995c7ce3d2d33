import runpy
import sys

from llm_gateway_supervisor import environment, nvidia


def test_on_macos_the_engines_libraries_never_outrank_the_systems(monkeypatch):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr(nvidia, "WSL_DRIVER", "")
    monkeypatch.delitem(sys.modules, environment.__name__)
    variables = runpy.run_module(environment.__name__)["for_engine"]("/engine/lib")
    assert "DYLD_LIBRARY_PATH" not in variables
    assert variables["DYLD_FALLBACK_LIBRARY_PATH"] == "/engine/lib:/usr/local/lib:/usr/lib"


def test_wsls_driver_is_searched_last_where_it_exists(tmp_path, monkeypatch):
    monkeypatch.setenv(environment.LIBRARY_PATH, "/mine")
    monkeypatch.setattr(nvidia, "WSL_DRIVER", str(driver := tmp_path / "wsl"))
    assert environment.for_engine("/engine")[environment.LIBRARY_PATH] == "/engine:/mine"
    driver.mkdir()
    assert environment.for_engine("/engine")[environment.LIBRARY_PATH] == f"/engine:/mine:{driver}"
