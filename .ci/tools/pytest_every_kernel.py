"""With `-p pytest_every_kernel`, a run fails unless it calls every kernel. Use one process."""

import pytest
from every_kernel import calling_every_kernel


@pytest.fixture(scope="session", autouse=True)
def _every_kernel(request):
    try:
        with calling_every_kernel():
            yield
    except AssertionError:
        if not request.session.testsfailed:  # or pytest 6 would show this in place of the failures
            raise
