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
TAR, TAR_OFFSET = (b"ustar\0", b"ustar  \0"), 257
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, tarfile.TarError)


def unpacked(path: Path, check: Callable[[int], None]) -> bytes:
    """The one file inside `path`, or else `path` itself. `check` refuses a size."""
    check(path.stat().st_size)
    content = path.read_bytes()
    try:
        for start, opener in STREAMS.items():
            if re.match(start, content):
                content = _from_stream(path, opener, check)
                break
        if content.startswith(TAR, TAR_OFFSET):
            content = _from_tar(path, content)
        for _ in range(2):  # a workbook is a zip file too, and may come inside one
            if content.startswith(ZIP):
                content = _from_zip(path, content, check)
    except (*DAMAGE, zipfile.BadZipFile) as error:
        raise ValueError(f"{path.name} is not a whole xlsx or compressed file: {error}") from None
    return content


def _from_stream(path: Path, opener: Callable[[Path], Any], check: Callable[[int], None]) -> bytes:
    """A stream does not state its size, so it is measured in a first pass."""
    size = 0
    with opener(path) as stream:
        while piece := stream.read(2**24):
            size += len(piece)
            check(size)
    with opener(path) as stream:
        return stream.read(size)


def _from_tar(path: Path, content: bytes) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        member = tar.getmember(_only(path, [member.name for member in tar if member.isfile()]))
    return content[member.offset_data : member.offset_data + member.size]


def _from_zip(path: Path, content: bytes, check: Callable[[int], None]) -> bytes:
    """The one file in the archive. A workbook is left as it is."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check(sum(entry.file_size for entry in archive.infolist()))
        names = [name for name in archive.namelist() if not name.endswith("/")]
        if {"[Content_Types].xml", "mimetype"} & set(names):
            return content
        return archive.read(_only(path, names))


def _only(path: Path, names: list[str]) -> str:
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]  # macOS's
    if len(names) != 1:
        raise ValueError(f"{path.name} holds {len(names)} files, {names[:5]}. Unpack the table.")
    return names[0]
