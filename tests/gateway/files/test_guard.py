"""Which files a call may touch."""

import io
import json
import os

import pytest
from mcp.types import ListRootsResult, Root

from llm_gateway import settings
from llm_gateway.claude import policy
from llm_gateway.errors import FileRefusedError, GatewayError
from llm_gateway.files import discover
from llm_gateway.files.guard import Guard
from llm_gateway.storage import outputs
from tests.support.world import text_of


@pytest.fixture
def guard(world, monkeypatch):
    monkeypatch.setattr(policy, "MANAGED_DIRS", [world.root / "managed"])
    return Guard(world.work, (world.work,), (world.work,))


def deny(world, *denied, where="work/.claude/settings.json", kind="deny"):
    path = world.root / where
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"permissions": {kind: denied}}))


def found(guard, *names):
    files, skipped = discover.discover(names, guard)
    return [each.name for each in files], {refusal.name: refusal.reason for refusal in skipped}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_over_mcp_only_the_roots_are_read(fake, mode, monkeypatch):
    async def list_roots(_):
        return ListRootsResult(roots=[Root(uri=(fake.work / "my root").as_uri())])

    async def can_read(client, folder):
        fake.write(f"{folder}/a.txt", "content")
        result = await client.call_tool(
            "read_with_local_llm", {"question": "x", "paths": [f"{fake.work}/{folder}/a.txt"]}
        )
        assert ("outside the allowed folders" if result.is_error else "content") in text_of(result)
        return not result.is_error

    async with fake.mcp(mode=mode) as client:
        assert not await can_read(client, "project")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(fake.work / "project"))
    fake.set(roots=fake.work / "extra")
    async with fake.mcp(mode=mode, list_roots_callback=list_roots) as client:
        folders = ("my root", "project", "extra", "project-2", "project/..")
        assert [await can_read(client, folder) for folder in folders] == [True, True, True, False, False]


def test_a_link_is_judged_by_where_it_leads(world, guard):
    (world.home / "private.txt").touch()
    (world.work / "out").symlink_to(world.home)
    (world.work / "innocent.txt").symlink_to(world.write(".env", "KEY=1"))
    files, skipped = found(guard, ".", "out/private.txt", "out/*", "out/../home/private.txt")
    assert (files, skipped["innocent.txt"]) == ([], "a secret file")
    assert skipped["out/private.txt"] == "outside the allowed folders"


@pytest.mark.parametrize(
    "rule",
    [
        "Read",
        "Read(./data/private/a.csv)",
        "Read(data/private/**)",
        "Read(private/**)",
        "Read(private)",
        "Read(*.CSV)",
        "Read(**/private/*)",
        "Read(/data/private/)",
        "Read(/{work}/data/**)",
        "Read(~/link/private/**)",
        "Read(../work/data/*/a.csv)",
    ],
)
def test_each_form_of_rule_denies(world, guard, rule):
    path = world.write("data/private/a.csv", "x")
    (world.home / "link").symlink_to(world.work / "data")
    deny(world, "Bash(rm *)", rule.format(work=world.work))
    with pytest.raises(FileRefusedError, match="The rule is Read"):
        guard.readable(path)
    if rule != "Read":
        guard.readable(world.write("public.txt", "x"))


@pytest.mark.parametrize("kind", ["deny", "ask"])
@pytest.mark.parametrize(
    "where",
    [
        "home/.claude/settings.json",
        "work/.claude/settings.local.json",
        "managed/managed-settings.json",
        "managed/managed-settings.d/team.json",
    ],
)
def test_every_settings_file_counts(world, guard, where, kind):
    deny(world, "Read(*.csv)", where=where, kind=kind)
    with pytest.raises(FileRefusedError):
        guard.readable(world.work / "a.csv")


@pytest.mark.parametrize(
    "content", ["{not json", "[]", '{"permissions": {"deny": "Read"}}', '{"permissions": {"deny": ["Read(a"]}}']
)
def test_settings_that_cannot_be_parsed_are_an_error(world, guard, content):
    world.write(".claude/settings.json", content)
    with pytest.raises(GatewayError, match=r"settings\.json cannot be parsed"):
        found(guard, "a.txt")


def test_a_command_run_by_claude_code_obeys_its_rules_too(fake, monkeypatch):
    fake.write("a.txt", "content")
    deny(fake, "Read(a.txt)")
    assert "content" in fake.cli("read", "x", "a.txt").stdout
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "denied by Claude Code" in fake.cli("read", "x", "a.txt").stderr


def test_the_usual_secret_files_are_refused_and_their_lookalikes_are_not(world, guard):
    secret = [
        ".env",
        ".env.local",
        "prod.env",
        "id_rsa",
        "tls.KEY",
        ".aws/config",
        "credentials.json",
        ".npmrc",
        ".env.gz",
    ]
    harmless = [".env.example", "id_rsa.pub", "environment.py", "secrets.py", "keys.txt"]
    assert found(guard, *secret, *harmless)[0] == harmless


async def test_a_private_key_is_refused_under_any_name(fake):
    fake.write("notes.json", json.dumps({"key": "-----BEGIN " + "PRIVATE KEY-----\n" + "A" * 64}))
    with pytest.raises(GatewayError, match="private key"):
        await fake.read("x", "notes.json")


async def test_pipes_devices_and_binaries_are_refused_by_name(fake):
    os.mkfifo(fake.work / "pipe")
    fake.write("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with pytest.raises(GatewayError, match="pipe is a pipe.*/dev/zero is a device.*a.png is binary"):  # noqa: RUF043
        await fake.read("x", "pipe", "/dev/zero", "a.png")
    fake.write("a.txt", "text")
    assert "skipped a.png (binary); skipped pipe (a pipe)" in (await fake.read("x", ".")).coverage


def test_folders_and_globs_skip_what_git_ignores_but_a_name_does_not(world, guard):
    world.write(".git/info/exclude", "local.py\n")
    world.write(".gitignore", "*.log\nbuild/\n")
    world.write("src/.gitignore", "!kept.log\n")
    for name in ("a.log", "build/b.py", "src/c.py", "src/local.py", "src/d.log", "src/kept.log", "src/[id].ts"):
        world.write(name, "x")
    assert found(guard, "src")[0] == ["src/.gitignore", "src/[id].ts", "src/c.py", "src/kept.log"]
    assert found(guard, "**/*.{py,log}")[0] == ["src/c.py", "src/kept.log"]
    assert found(guard, "*.log") == ([], {"a.log": "ignored by git"})
    assert found(guard, "*.log", "a.log", "./a.log", "src/[id].ts") == (["a.log", "src/[id].ts"], {})


def test_too_many_files_are_refused(world, guard, monkeypatch):
    monkeypatch.setattr(discover, "MAX_FILES", 2)
    with pytest.raises(GatewayError, match="more than 2 files"):
        found(guard, *(world.write(name, "x").name for name in "abc"))


@pytest.mark.parametrize("rule", ["Read(hr/**)", "Read(hr)", "Read(./hr/*)"])
@pytest.mark.parametrize("name", [".", "hr", "**/*.txt", "hr/fire-*", "hr/2027/*"])
def test_names_in_a_closed_folder_are_not_shown(world, guard, rule, name):
    world.write("hr/2027/fire-bob.txt", "x")
    world.write("hr/fire-bob.txt", "x")
    world.write(".ssh/bob.txt", "x")
    deny(world, rule)
    assert "bob" not in str(found(guard, name))


def test_a_refusal_does_not_tell_what_exists_outside_the_roots(world, guard):
    assert list(found(guard, f"{world.home}/absent/*")[1]) == [f"{world.home}/absent/*"]


@pytest.mark.parametrize(
    ("rule", "name"),
    [("Read(*.csv)", "a\nb/c.csv"), ("Read(caf\xe9/**)", "cafe\u0301/a"), ("Read(app/[id]/**)", "app/[id]/a")],
)
def test_an_odd_name_does_not_slip_past_a_rule(world, guard, rule, name):
    deny(world, rule)
    assert found(guard, name)[0] == []


def test_changing_to_a_subfolder_is_no_way_around_a_rule(world, guard, monkeypatch):
    world.write(".git/HEAD", "x")
    deny(world, "Read(data/private/**)", where="home/.claude/settings.json")
    monkeypatch.chdir(world.write("data/private/a.csv", "x").parent)
    monkeypatch.setenv("CLAUDECODE", "1")
    assert found(Guard.for_terminal(), "a.csv")[0] == []


@pytest.mark.parametrize("rule", ["Read(a/*\\)", "Read(a\0)", "Read([z-a]*)"])
def test_a_malformed_pattern_is_an_error_that_names_the_rule(world, guard, rule):
    deny(world, rule)
    with pytest.raises(GatewayError, match="The rule .* cannot be parsed"):  # noqa: RUF043
        found(guard, "a.txt")


@pytest.mark.parametrize(
    "name",
    [
        "{1..99999999999}",
        "{a,b}" * 40,
        "{" * 1500 + "a,b" + "}" * 1500,
        "a/" * 9000,
        "x" * 300,
        "\ud800",
        "[z-a]",
        "loop",
    ],
    ids=lambda name: ascii(name[:12]),
)
async def test_a_hopeless_path_gets_a_plain_error(fake, name):
    (fake.work / "loop").symlink_to("loop")
    with pytest.raises(GatewayError):
        await fake.read("x", name)


def test_a_name_is_shown_on_one_line_of_valid_text(guard):
    assert guard.show(guard.locate("a\nb\udcff.log")) == r"a\nb\udcff.log"


def test_the_parent_folder_is_not_under_its_childs_gitignore(world):
    world.write("repo/.git/HEAD", "x")
    world.write("repo/.gitignore", "*.log")
    log = world.write("a.log", "x")
    assert str(log) in found(Guard(world.work / "repo"), "..")[0]


@pytest.mark.parametrize("padding", [3000, 65_400], ids=["within a page", "across pages"])
@pytest.mark.parametrize("newline", ["\n", "\\n"])
async def test_a_private_key_deep_in_a_file_is_hidden(fake, padding, newline):
    key = newline.join(["-----BEGIN " + "PRIVATE KEY-----", *["Qk9E" * 16] * 25, "-----END PRIVATE KEY-----"])
    fake.write("a.txt", "pad\n" * (padding // 4) + key + "\nzebrafish\n")
    result = await fake.read("private key, Qk9E or zebrafish?", "a.txt", max_chars=2000)
    assert "Qk9E" not in result.text
    assert f"a.txt:{padding // 4 + key.count(chr(10)) + 2}: zebrafish" in result.text


async def test_a_log_that_only_mentions_a_key_is_read(fake):
    fake.write("a.log", "expected -----BEGIN " + "PRIVATE KEY-----\n" + "error: ssl: bad: key\n" * 60)
    assert "bad: key" in (await fake.read("why?", "a.log")).text


def test_a_saved_output_is_read_by_name_without_a_root_and_nothing_beside_it_is(world, guard):
    folder = settings.load().outputs_dir
    outputs.save(io.BytesIO(b"text"), 4, saved := outputs.new_path(folder))
    (other := world.state / "daemon.log").write_text("private")
    (link := outputs.new_path(folder)).symlink_to(other)
    guard = Guard.for_mcp(settings.load(), [])
    assert found(guard, str(saved)) == ([str(saved)], {})
    for name in (other, link, folder, f"{folder}/*.log", f"{folder}/../daemon.log"):
        files, skipped = found(guard, str(name))
        assert (files, [*skipped.values()]) == ([], ["outside the allowed folders"])
    with pytest.raises(FileRefusedError, match="outside"):
        guard.output(str(saved))
    deny(world, f"Read(/{folder}/**)", where="home/.claude/settings.json")
    assert found(Guard.for_mcp(settings.load(), []), str(saved))[1] == {str(saved): "denied by Claude Code's settings"}
