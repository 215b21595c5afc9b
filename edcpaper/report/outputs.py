"""The folder that a report writes: all of its files, or none."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from edcpaper.data.files import replacing_all

FILES = ("model.npz", "decisions.csv", "summary.json")
OPTIONAL_FILES = ("review_model.npz", "review_decisions.csv", "report.html")


def check_folder(folder: Path, data: Path | None) -> None:
    """Raise if a study cannot be written to `folder`, or would move or replace its own `data`."""
    for path in (folder, *folder.parents):
        if path.is_file():
            raise ValueError(f"output_dir must be a folder, but {path} is a file.")
    for name in (*FILES, *OPTIONAL_FILES, *(f"earlier_{name}" for name in OPTIONAL_FILES)):
        path = folder / name
        if path.is_dir():
            raise ValueError(f"{path} is a folder, where the report keeps a file. Move it.")
        if data and data.exists() and path.exists() and path.samefile(data):
            raise ValueError(
                f"The output would overwrite {path}, which is the input. Choose another output_dir."
            )


def write_files(folder: Path, writers: Mapping[str, Callable[[Path], Any]]) -> None:
    with replacing_all(folder / name for name in writers) as drafts:
        for write, draft in zip(writers.values(), drafts, strict=True):
            write(draft)
    for name in OPTIONAL_FILES:  # those of an earlier run would pass for this one's
        if name not in writers and (folder / name).exists():
            (folder / name).replace(folder / f"earlier_{name}")
