import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from caderninho.data_folder import DataFolder
from caderninho.startup_error import StartupError


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_all_who_start_together_get_the_same_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: DataFolder(tmp_path / "data").key("secret.key"), range(8)))
    assert keys == {(tmp_path / "data/secret.key").read_text()}
    assert (mode(tmp_path / "data"), mode(tmp_path / "data/secret.key")) == (0o700, 0o600)


def test_a_folder_that_was_copied_with_loose_permissions_is_closed(tmp_path):
    database = tmp_path / "caderninho.sqlite3"
    database.touch()
    database.chmod(0o644)
    tmp_path.chmod(0o755)
    DataFolder(tmp_path)
    assert (mode(tmp_path), mode(database)) == (0o700, 0o600)


def test_a_folder_that_others_use_is_left_open_but_our_files_are_not(tmp_path):
    (tmp_path / "www").mkdir()
    for path in (tmp_path, tmp_path / "www"):
        path.chmod(0o755)
    DataFolder(tmp_path).key("secret.key")
    assert (mode(tmp_path), mode(tmp_path / "www"), mode(tmp_path / "secret.key")) == (0o755, 0o755, 0o600)


def test_a_damaged_key_is_reported_and_not_replaced(tmp_path):
    (tmp_path / "encryption.key").write_text("half a k")
    with pytest.raises(StartupError, match=r"encryption\.key está danificada"):
        DataFolder(tmp_path).key("encryption.key")
    assert (tmp_path / "encryption.key").read_text() == "half a k"


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StartupError, match=r"^CADERNINHO_DATA_DIR: "):
        DataFolder(tmp_path / "file")
