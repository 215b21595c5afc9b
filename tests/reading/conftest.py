import pytest

from edcpaper import load_table


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(tmp_path / "t.csv", **options)

    return read
