import pytest

from tests.audit.scenes import mail_to_task
from tests.registry.conftest import cli  # noqa: F401 (a fixture)


@pytest.fixture
def story(ws):
    mail_to_task(ws)
