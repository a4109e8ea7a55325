import pytest

from text2opt.errors import InputError
from text2opt.runs.responses import ResponseFile


def read(tmp_path, content):
    (tmp_path / "r.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(r.id, r.reference.label.answer) for r in ResponseFile(tmp_path / "r.csv")]


def test_a_row_of_totals_is_no_response(tmp_path):
    assert read(tmp_path, "id;response;answer\na;x;1,5\nb;y;2\nTotal;;3,5\n") == [
        ("a", 1.5),
        ("b", 2),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id;response;answer\na;x;12.000\n", "line 2: '12.000' is ambiguous"),
        ("id,response,answer\na,x,1\nPrinted in May\n", "line 3: 'Printed in May' stands alone"),
        ("id,response,answer\na,x, y,1\n", "line 2: 4 cells under 3 columns"),
        ('id,response,answer\na,"x,1\n', "line 2: not valid CSV"),
        ("id,response,Answer,answer\na,x,1,2\n", "2 columns named 'answer'"),
        ("id,response,answer\na,é,1\n".encode("utf-16"), "not UTF-8"),
        ("id,response,answer\na,\0,1\n", "NUL characters"),
        ("id,response,answer\na,é,1\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_for_certain_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
