import pytest
from helpers import Spin, pocl_context, profiling_queue

import gputimer


@pytest.fixture
def timer():
    return gputimer.Timer("cpu")


@pytest.fixture(scope="session")
def context():
    """A pyopencl context on PoCL."""
    return pocl_context()


@pytest.fixture
def queue(context):
    """A new in-order queue with profiling."""
    queue = profiling_queue(context)
    yield queue
    queue.finish()


@pytest.fixture(scope="session")
def spin(context):
    return Spin(context)
