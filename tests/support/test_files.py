import os
import stat
import tempfile
from pathlib import Path

import pytest

from ontobus.support.files import make_unversioned_folder, replace_file

OWNER, COLLEAGUE, TEAM = 54321, 54322, 54320


def test_our_folders_hand_on_the_group_of_a_shared_workspace(tmp_path):
    tmp_path.chmod(0o2770)
    make_unversioned_folder(tmp_path / "derived")
    assert stat.S_IMODE((tmp_path / "derived").stat().st_mode) == 0o2770


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")
def test_a_file_that_a_colleague_replaces_stays_in_its_group():
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        log = Path(folder, "log")
        log.touch()
        log.chmod(0o660)
        os.chown(log, OWNER, TEAM)
        groups = os.getgroups()
        os.setgroups([TEAM])
        os.seteuid(COLLEAGUE)
        try:
            replace_file(log, b"new")
        finally:
            os.seteuid(0)
            os.setgroups(groups)
        after = log.stat()
    assert (after.st_uid, after.st_gid, stat.S_IMODE(after.st_mode)) == (COLLEAGUE, TEAM, 0o660)


def test_a_gitignore_that_a_full_disk_left_empty_is_written_again(tmp_path):
    ignore = tmp_path / ".gitignore"
    ignore.touch()
    make_unversioned_folder(tmp_path)
    assert ignore.read_text() == "*\n"
