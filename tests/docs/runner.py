"""Runs a Markdown page's code blocks in order, in one folder. The fence's first line says how:

    ```LANG file=PATH    is saved at that path
    ```console           each `$ ` line is run, and must print the lines below it, where `...` is any text
    ```sh                is run by `bash -e`, and must succeed
    ```python            is run as a script, and must succeed
    ```LANG skip         is left alone, as is a block in any other language

A console command must succeed, unless it ends with `# exits N`. It goes on over lines that end with a
backslash, and through a here-document. The current folder and exported variables carry over between blocks.
`python` and `ontobus` are those of the running tests.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

_FENCE = re.compile(r"(?ms)^(?P<fence>`{3,})(?P<info>[^\n`]*)\n(?P<body>.*?)^(?P=fence)$")
_COMMAND = re.compile(
    r"(?ms)^\$ (?P<command>(?:[^\n]*\\\n)*(?:[^\n]*<<-? ?['\"]?(?P<end>\w+).*?^(?P=end)$|[^\n]*))\n"
    r"(?P<output>.*?)(?=^\$ |\Z)"
)


def run_page(page, folder):
    """Returns how many blocks it ran or saved, so that a test can tell that none was overlooked."""
    text, shell, count = Path(page).read_text(), _Shell(folder), 0
    for block in _FENCE.finditer(text):
        language, *options = block["info"].split() or [""]
        line = text.count("\n", 0, block.start()) + 1
        try:
            count += "skip" not in options and _run_block(shell, language, options, block["body"])
        except AssertionError as error:
            raise AssertionError(f"{page}:{line}: {error}") from None
    return count


def _run_block(shell, language, options, body):
    if names := [option.removeprefix("file=") for option in options if option.startswith("file=")]:
        file = shell.folder / names[0]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(body)
    elif language == "console":
        assert body.startswith("$ "), "a console block must start with `$ `"
        for step in _COMMAND.finditer(body):
            code = re.search(r"# exits (\d+)$", step["command"], re.MULTILINE)
            printed = shell.run(step["command"], int(code[1]) if code else 0)
            assert _matches(step["output"], printed), f"`{step['command']}` printed:\n{printed}"
    elif language == "sh":
        shell.run(body)
    elif language == "python":
        shell.run(f"python -c {shlex.quote(body)}")
    else:
        return False
    return True


def _matches(expected, printed):
    """A line of only `...` stands for any number of lines, or none."""
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in map(str.rstrip, expected.strip().splitlines())
    )
    return re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in printed.strip().splitlines()))


class _Shell:
    def __init__(self, folder):
        self.folder = Path(folder)
        self._environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(self, script, code=0):
        # The script's errors join its output, which leaves the real stderr free to report its state.
        report = "import json, os; print(json.dumps([os.getcwd(), dict(os.environ)]))"
        on_exit = shlex.quote(f"{shlex.join([sys.executable, '-ISc', report])} >&3")
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", f"exec 3>&2 2>&1\ntrap {on_exit} EXIT\n{script}"],
            cwd=self.folder,
            env=self._environment,
            input="",
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert result.returncode == code, f"`{script}` exited with {result.returncode}:\n{result.stdout}"
        folder, self._environment = json.loads(result.stderr)
        self.folder = Path(folder)
        return result.stdout
