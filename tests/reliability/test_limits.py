import resource

import pytest

from tests.reliability.oversized import CASES, MEMORY_CAP, assert_refused, prepare
from tests.running import foreign_create, run_limited


@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused_by_name_in_bounded_memory(ws, name):
    prepare(ws, CASES[name])
    assert_refused(ws, CASES[name])


def test_a_log_line_larger_than_memory_is_skipped(ws):
    with open(ws.log, "wb") as log:
        log.write(b'{"op": "create", "entity": "')
        log.seek(160 << 20)
        log.write(b'"}\n')
    ws.append(foreign_create("c1"))
    result = run_limited(ws, resource.RLIMIT_AS, MEMORY_CAP // 4, "get", "--id", "c1")
    assert (result.returncode, "unreadable line 1" in result.stderr) == (0, True)
