"""No command destroys a file or a collection that it was not plainly told to."""

import os
import pty
import subprocess
from pathlib import Path

import click
import pytest

from tests.support import COMMAND
from varstar_dash.cli.main import main
from varstar_dash.cli.tables import out_option, write_out
from varstar_dash.errors import VarstarError
from varstar_dash.store import registry
from varstar_dash.store.manifest import Origin
from varstar_dash.store.pointer import names

IDENTIFY = "identify", "--reference", "nowhere"  # any work would end at this name


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A working folder of two files, which must come through unchanged."""
    monkeypatch.chdir(tmp_path)
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file in files:
        file.write_text("precious")
    yield tmp_path
    assert [file.read_text() for file in files] == ["precious"] * 2


def commands(group=main):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from commands(command) if isinstance(command, click.Group) else [command]


def test_every_command_that_writes_a_file_is_guarded():
    writers = [one for one in commands() if any(param.name == "out" for param in one.params)]
    assert len(writers) >= 5
    for command in writers:
        assert command.callback.has_replace, command.name
        assert sum("--replace" in param.opts for param in command.params) == 1, command.name


@pytest.mark.parametrize(
    "command",
    [
        ("analyse", "nowhere", "--out"),
        ("breaks", "nowhere", "--out"),
        ("sparse", "nowhere", "--out"),
        ("sparse", "nowhere", "--loadings"),
        (*IDENTIFY, "b.csv", "--out"),
        ("export", "nowhere"),
    ],
    ids=" ".join,
)
def test_a_file_that_exists_is_refused_before_any_work(cli, desk, command):
    result = cli(*command, "a.csv")
    assert result.exit_code == 1
    assert "a.csv exists. Choose another name, or add --replace" in result.output


@pytest.mark.parametrize("out", ["a.csv", "sub/../a.csv", "~/a.csv", "soft.csv", "hard.csv"])
def test_an_input_is_never_replaced(cli, desk, monkeypatch, out):
    monkeypatch.setenv("HOME", str(desk))
    Path("sub").mkdir()
    Path("soft.csv").symlink_to("a.csv")
    Path("hard.csv").hardlink_to("a.csv")
    for files in ["b.csv", "a.csv"], ["soft.csv"]:
        assert "also uses that file" in cli(*IDENTIFY, *files, "--out", out, "--replace").output


@pytest.mark.parametrize("flags", [[], ["--replace"]])
def test_a_pattern_after_out_does_not_cost_its_first_file(cli, desk, flags):
    assert "expands a pattern" in cli(*IDENTIFY, *flags, "--out", "a.csv", "b.csv").output


def test_names_that_only_look_like_trouble_are_let_through(cli, desk):
    assert "no collection named" in cli("export", "nowhere", "nowhere").output
    assert "no collection named" in cli(*IDENTIFY, "~a.csv", "--out", "~b.csv").output
    assert "no collection named" in cli(*IDENTIFY, "--out", "new.csv", "a.csv", "b.csv").output


def test_two_tables_cannot_share_a_file(cli, desk):
    result = cli("sparse", "nowhere", "--out", "new.csv", "--loadings", desk / "new.csv")
    assert "also uses that file" in result.output


def test_a_collections_own_file_is_never_replaced(cli, empty_home):
    (file,) = publish("mine").glob("*/stars.parquet")
    assert "is for collections" in cli("export", "mine", file, "--replace").output


def test_replace_overwrites_through_a_link_and_keeps_a_file_private(cli, demo, tmp_path):
    old, link = tmp_path / "old.csv", tmp_path / "link.csv"
    old.touch(0o600)
    link.symlink_to(old)
    assert cli("analyse", "demo", "--classes", "T2", "--out", link, "--replace").exit_code == 0
    assert old.read_text().startswith("id,")
    assert old.stat().st_mode & 0o777 == 0o600


def test_a_file_that_appears_during_the_work_is_spared(demo, tmp_path):
    @click.command()
    @out_option("star")
    def slow(out):
        out.write_text("another run's")
        write_out(out, demo.stars, {}, demo)

    with pytest.raises(VarstarError, match="exists"):
        slow(["--out", str(tmp_path / "x.csv")], standalone_mode=False)


def publish(name):
    with registry.staging(name) as stage:
        (stage.folder / "stars.parquet").write_bytes(b"stars")
        stage.publish(kind="curves", origin=Origin(), counts={"FU": 3}, left_out={})
        return stage.folder.parent


@pytest.mark.parametrize(
    ("typed", "flags", "kept"), [("\n", [], True), ("y\n", [], False), ("", ["--yes"], False)]
)
def test_on_a_terminal_remove_asks(empty_home, typed, flags, kept):
    publish("mine")
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "w") as keys, os.fdopen(terminal) as stdin:
        print(typed, end="", file=keys, flush=True)
        command = [*COMMAND, "remove", "MINE", *flags]
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, timeout=60)
    assert ("Delete mine: 3 stars" in done.stderr) == (not flags)
    assert (names(), done.returncode) == ((["mine"], 1) if kept else ([], 0))


def test_a_script_removes_without_being_asked(cli, empty_home):
    publish("mine")
    assert cli("remove", "mine").exit_code == 0
    assert names() == []


def test_a_home_that_we_make_is_private_and_a_groups_is_left_alone(empty_home):
    publish("mine")
    assert empty_home.stat().st_mode & 0o777 == 0o700
    empty_home.chmod(0o2770)
    publish("ours")
    assert empty_home.stat().st_mode & 0o7777 == 0o2770


def test_another_accounts_home_does_not_pass_for_an_empty_one(cli, empty_home, monkeypatch):
    empty_home.mkdir()
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert "private to another account" in cli("list").output
