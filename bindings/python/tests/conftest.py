import subprocess
import sys
import textwrap
import warnings

import numpy as np
import pytest

import lanework


@pytest.fixture(scope="session", autouse=True)
def device():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "running on the software adapter")
        lanework.adapter()


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def python():
    """Starts a script in a process of its own."""
    started = []

    def start(script, **options):
        command = [sys.executable, "-u", "-W", "ignore", "-c", textwrap.dedent(script)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
