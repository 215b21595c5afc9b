"""The bytes of a file that may be compressed. Its size is checked before it is held in memory."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

STREAMS: dict[bytes, Callable[[Path], Any]] = {  # by their first bytes
    rb"\x1f\x8b": gzip.open,
    rb"BZh.1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(path, "zstd"),
}
ZIP = b"PK\x03\x04"
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, tarfile.TarError)


def unpacked(path: Path, check: Callable[[int], None]) -> bytes:
    """The one file inside `path`, or else `path` itself. `check` refuses a size."""
    check(path.stat().st_size)
    content = path.read_bytes()
    try:
        for opener in (opener for start, opener in STREAMS.items() if re.match(start, content)):
            with opener(path) as stream:
                size = 0
                while piece := stream.read(2**24):
                    check(size := size + len(piece))
            with opener(path) as stream:
                content = stream.read(size)
            break
        if content[257:263] == b"ustar\0" or content[257:265] == b"ustar  \0":
            with tarfile.open(fileobj=io.BytesIO(content)) as tar:
                member = tar.getmember(_only(path, [m.name for m in tar if m.isfile()]))
                content = content[member.offset_data : member.offset_data + member.size]
        for _ in range(2):  # a workbook is a zip file too, and may come inside one
            if content.startswith(ZIP):
                with zipfile.ZipFile(io.BytesIO(content)) as archive:
                    check(sum(entry.file_size for entry in archive.infolist()))
                    names = [name for name in archive.namelist() if not name.endswith("/")]
                    if {"[Content_Types].xml", "mimetype"} & set(names):
                        break
                    content = archive.read(_only(path, names))
    except (*DAMAGE, zipfile.BadZipFile) as error:
        raise ValueError(f"{path.name} is not a whole xlsx or compressed file: {error}") from None
    return content


def _only(path: Path, names: list[str]) -> str:
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]  # macOS's
    if len(names) != 1:
        raise ValueError(f"{path.name} holds {len(names)} files, {names[:5]}. Unpack the table.")
    return names[0]
