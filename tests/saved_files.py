"""A reader that is handed a file's content."""

import pytest

from fnd.posts.layout import Layout


def reading(reader, default_name):
    @pytest.fixture
    def read(tmp_path):
        def read(content, name=default_name, **layout):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            return list(reader(tmp_path / name, Layout(**layout)))

        return read

    return read
