import pytest

from core.tables import ReadOptions, read_table


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as an upload would be read: from a file without a suffix."""

    def read(content, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(path, ReadOptions(**options))
        assert read_table(path, table.reading.options).frame.equals(table.frame)
        return table

    return read
