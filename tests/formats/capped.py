"""Opening files in a process with little memory."""

import os
import subprocess
import sys

import pytest

_SCRIPT = """
import resource, sys
from nnbuilder.errors import Refusal
from nnbuilder.formats.opening import open_any
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
for path in sys.argv[1:]:
    try:
        print("opened", open_any(path))
    except Refusal as refusal:
        print(refusal)
"""


def refusals_within_half_a_gigabyte(paths):
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces a cap on memory.")
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", _SCRIPT, *paths], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()
