import errno

import pytest

from swashplate import SwashplateError
from swashplate.storage import atomic_write, spreadsheet_text


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), SwashplateError),
    ],
)
def test_an_interrupted_write_keeps_the_previous_file(tmp_path, failure, raised):
    path = tmp_path / "pump.model"
    path.write_text("previous")

    def write():
        with atomic_write(path) as draft:
            draft.write_text("half")
            raise failure

    with pytest.raises(raised):
        write()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"pump.model": "previous"}


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=A1", "'=A1"), (" +1+A1", "' +1+A1"), ("-0.5", "-0.5"), ("a=b", "a=b"), ("@x", "'@x")],
)
def test_spreadsheet_text(text, cell):
    assert spreadsheet_text(text) == cell
