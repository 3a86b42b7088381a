import pytest

from hamlet_core.files import replacing, write_text


def test_a_failed_write_leaves_the_old_content_and_no_draft(tmp_path):
    path = tmp_path / "kb.hamlet"
    path.write_text("old")
    with pytest.raises(OSError, match=r"kb\.hamlet"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kb.hamlet", "old")]


def test_links_permissions_and_line_endings_are_kept(tmp_path):
    path, link = tmp_path / "kb.hamlet", tmp_path / "link"
    path.write_text("old")
    path.chmod(0o600)
    link.symlink_to(path)
    write_text(link, "a.\r\n")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"a.\r\n", 0o600)
