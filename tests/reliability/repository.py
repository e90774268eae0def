"""A workspace in a real git repository."""

import os
import subprocess

_SETTINGS = ["user.name=test", "user.email=test@example.com", "gc.auto=0", "core.fsync=none"]
_NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repository:
    def __init__(self, ws):
        self.ws = ws
        self.git("init", "-b", "main")

    def git(self, *args, may_fail=False):
        options = [word for setting in _SETTINGS for word in ("-c", setting)]
        done = subprocess.run(
            ["git", *options, *args],
            cwd=self.ws.root,
            env=os.environ | _NO_USER_SETTINGS,
            capture_output=True,
            text=True,
        )
        assert may_fail or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self):
        """Commit all but the backups of the log, and return the commit's name."""
        self.git("add", "--", ".", ":!*.bak")
        self.git("commit", "--allow-empty", "-m", "Save")
        return self.git("rev-parse", "HEAD")

    def merge_of(self, on_main, on_side, *, side_first=False):
        """Call each function on a branch of its own, and merge the two with that one's lines first."""
        self.commit()
        self.git("checkout", "-b", "side")
        on_side()
        self.commit()
        self.git("checkout", "main")
        on_main()
        self.commit()
        if side_first:
            self.git("checkout", "side")
        self.git("merge", "main" if side_first else "side", "-m", "Merge")
