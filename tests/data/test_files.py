"""An output is replaced whole or not at all, and stays what it was: private, or a link."""

import os
import stat
from pathlib import Path

import pytest

from edcpaper.data.files import replacing, replacing_all

posix = pytest.mark.skipif(os.name != "posix", reason="needs permissions and links")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def write_all(folder, names):
    with replacing_all([folder / name for name in names]) as drafts:
        for draft in drafts:
            draft.write_text("new")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_a_file_keeps_its_permissions_and_its_draft_is_private(tmp_path, mode):
    (tmp_path / "a").touch()
    (tmp_path / "a").chmod(mode)
    with replacing(tmp_path / "a") as draft:
        draft.write_text("new")
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == mode
    assert contents(tmp_path) == {"a": "new"}


@posix
@pytest.mark.parametrize("exists", [True, False])
def test_a_link_updates_its_target(tmp_path, exists):
    if exists:
        (tmp_path / "target").write_text("old")
    (tmp_path / "link").symlink_to("target")
    write_all(tmp_path, ["link"])
    assert (tmp_path / "link").is_symlink()
    assert contents(tmp_path) == {"link": "new", "target": "new"}


def test_several_files_are_replaced_together(tmp_path):
    (tmp_path / "a").write_text("old")
    write_all(tmp_path, "abc")
    assert contents(tmp_path) == dict.fromkeys("abc", "new")


def test_a_folder_in_the_way_replaces_none(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()
    with pytest.raises(OSError, match="b is not a file"):
        write_all(tmp_path, "abc")
    assert contents(tmp_path) == {"a": "old"}


@pytest.mark.parametrize("locked", "abcd")
def test_a_file_that_is_locked_puts_the_others_back(tmp_path, monkeypatch, locked):
    def replace(source, target, move=Path.replace):
        if source.suffix == ".draft" and target.name == locked:
            raise PermissionError(target)
        return move(source, target)

    for name in "acd":
        (tmp_path / name).write_text("old")
    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(PermissionError):
        write_all(tmp_path, "abcd")
    assert contents(tmp_path) == dict.fromkeys("acd", "old")
