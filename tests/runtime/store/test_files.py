import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.errors import BadInput
from runtime.store.files import LARGEST, atomic, read_jsonl, read_text, read_yaml, write_jsonl
from runtime.store.folder import RunFolder


@given(st.text())
def test_any_text_survives_a_line_of_jsonl(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.jsonl"
    rows = [{"version": 1, "text": f"\u2028{text}\r\n"}] * 2
    write_jsonl(path, rows)
    assert read_jsonl(path, 1) == rows


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), atomic(path) as scratch:
        scratch.write_text("ne")
        raise OSError("disk full")
    assert path.read_text() == "old"


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"version": 1}\n{"vers', "line 2: damaged"), ('{"version": 2}', "format version 2")],
)
def test_a_damaged_or_newer_file_is_named(tmp_path, text, cause):
    (tmp_path / "rows.jsonl").write_text(text)
    with pytest.raises(BadInput, match=f"rows.jsonl.*{cause}"):
        read_jsonl(tmp_path / "rows.jsonl", 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_yaml_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "a.yaml").write_bytes("name: Zoë\r\ntown: no\r\n".encode(encoding))
    assert read_yaml(tmp_path / "a.yaml") == {"name": "Zoë", "town": "no"}


def test_every_line_ending_becomes_a_newline(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a\r\nb\rc\n\r\n")
    assert read_text(tmp_path / "a.txt") == "a\nb\nc\n\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("name: Bo", wide) for wide in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("名: Bo", "utf-16-le"),  # valid UTF-8, with no NUL among its first bytes
        ("name: Zoë", "cp1252"),
    ],
)
def test_another_encoding_is_refused(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.raises(BadInput, match=r"a.txt, line 1: not UTF-8 text. Save .*CSV UTF-8"):
        read_text(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"a: 1\na: 2", "line 2.*given twice"),
        (b"a: 1\nb: Zo\xeb", "line 2: not UTF-8"),
        (b"a: [1\nb: 2\n", "line 2: not valid YAML.*flow sequence, line 1"),
        (b"\xef\xbb\xbfa: 1\n\xeb: 2", "line 2: not UTF-8"),
        (b"```yaml\na: 1\n```", "line 1.*cannot start any token at column 1"),
        ("a:\xa01\nb: 2".encode(), "line 2.*not allowed in this context at column 2"),
        ("a:\n\xa0\xa0b: 2".encode(), "line 2.*no-break space"),
        (b"a: She said: no", "line 1.*not allowed in this context at column 12"),
        (rb'a: "C:\Users\ann"', "line 1: not valid YAML.*at column 9"),
        (b"a: !!bool maybe", "not valid YAML"),
        ("é:\n\tb: 1".encode(), "line 2.*cannot start any token at column 1"),
        (b"- 1", "key: value"),
        (b"a: !!python/name:os.getcwd ''", "not valid YAML"),
    ],
)
def test_bad_yaml_is_named(tmp_path, raw, cause):
    (tmp_path / "a.yaml").write_bytes(raw)
    with pytest.raises(BadInput, match=f"a.yaml.*{cause}"):
        read_yaml(tmp_path / "a.yaml")


def test_the_limit_of_size_is_for_users_files_and_not_for_ours(tmp_path, monkeypatch):
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(LARGEST + 1)
    with pytest.raises(BadInput, match="huge: is larger than 128 MB"):
        read_text(tmp_path / "huge")
    monkeypatch.setattr("runtime.store.files.LARGEST", 5)
    write_jsonl(tmp_path / "ours.jsonl", [{"version": 1}])
    assert read_jsonl(tmp_path / "ours.jsonl", 1) == [{"version": 1}]


def test_a_folder_takes_one_job_at_a_time(tmp_path):
    folder = RunFolder(tmp_path)
    with folder.locked(), pytest.raises(BadInput, match="another job"), folder.locked():
        pass
