import pytest

from llm_gateway import settings
from llm_gateway.errors import GatewayError


def test_a_variable_overrides_the_saved_choice(world):
    settings.save(model="tiny", ctx_size=2048)
    world.set(model="e4b")
    assert (settings.load().model, settings.load().ctx_size) == ("e4b", 2048)


def test_saving_keeps_the_other_choices(world):
    settings.save(ngl=10)
    settings.save(model="tiny")
    assert (settings.load().ngl, settings.load().model) == (10, "tiny")


def test_an_empty_variable_is_unset(world):
    world.set(ctx_size=" ", port="")
    assert (settings.load().ctx_size, settings.load().daemon.port_required) == (8192, False)


def test_the_state_folder_ignores_xdg_variables(world, monkeypatch):
    world.set(state_dir="")
    monkeypatch.setenv("XDG_STATE_HOME", "/elsewhere")
    assert settings.load().state_dir.is_relative_to(world.home)


@pytest.mark.parametrize(
    ("name", "value", "valid"),
    [
        ("ctx_size", "8k", "512 to"),
        ("port", "70000", "1 to 65535"),
        ("ngl", "-2", "0 to"),
        ("idle_seconds", "nan", "0 for never"),
        ("policy", "some", "full or files"),
    ],
)
def test_a_malformed_setting_names_itself_and_the_valid_values(world, name, value, valid):
    world.set(**{name: value})
    with pytest.raises(GatewayError, match=f"LOCAL_LLM_{name.upper()} must be .*{valid}.*{value}"):
        settings.load()


@pytest.mark.parametrize(("text", "cause"), [("modle = 'x'", "not a setting"), ("model = ", "cannot be read")])
def test_a_malformed_config_file_is_named(world, text, cause):
    settings.config_file().parent.mkdir(parents=True)
    settings.config_file().write_text(text)
    with pytest.raises(GatewayError, match=f"config.toml.*{cause}"):
        settings.load()
