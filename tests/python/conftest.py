"""These tests take an installed pytwill. TWILL_PROGRAM may name the program, to exchange models with."""

import os
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def python(tmp_path):
    """Runs Python in a new process, and returns what it printed."""

    def run(*arguments, launcher=(), **environment):
        command = [*launcher, sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
