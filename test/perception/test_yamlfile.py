import pytest

from robo_ml.errors import InputError
from robo_ml.perception.yamlfile import MAX_BYTES, read_yaml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_read_as_editors_save_them(tmp_path, encoding):
    (path := tmp_path / "f.yaml").write_bytes("# note\r\nname: küche\r\n".encode(encoding))
    [(key, value)] = read_yaml(path).value
    assert (key.value, value.value, value.start_mark.line) == ("name", "küche", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"a:\n\tb: 1", "line 2"), (b"a: k\xfcche", "UTF-8"), (b"[" * 10**5, "nesting"), (b"#" * (MAX_BYTES + 1), "MiB")],
    ids=["tab", "latin-1", "deep", "large"],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, message):
    (path := tmp_path / "f.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_yaml(path)
