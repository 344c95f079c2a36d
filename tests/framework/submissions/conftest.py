import pytest

from tests.framework.submissions.samples import READER


@pytest.fixture(autouse=True, scope="package")
def end_the_reader():
    yield
    READER.close()
