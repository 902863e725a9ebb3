"""How the package lives with the rest of a Python program."""

import ast
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest

import pytwill


def work(seed):
    """It needs all the threads, and returns an error."""
    points = np.random.default_rng(seed).random((300, 3))
    matrix = pytwill.KernelMatrix(points, ridge=1)
    dense = matrix @ np.eye(300)
    return np.abs(pytwill.eigvalsh(dense) - np.linalg.eigvalsh(dense)).max()


def test_it_starts_neither_mpi_nor_the_slow_imports(python):
    code = """
import sys, pytwill
pytwill.eigh([[1]]), pytwill.helmholtz([[0, 0, 0]] * 3, method="cg")
print(sorted({"scipy", "sklearn", "mpi4py"} & set(sys.modules)), pytwill.thread_count())
import mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
print(MPI.Is_initialized())
"""
    assert python("-c", code, OMP_NUM_THREADS="3").split() == ["[]", "3", "False"]


def test_threads_may_call_it_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(work, range(12))) < 1e-10


def test_it_outlives_the_thread_that_called_it_first(python):
    code = """
import threading, pytwill
kept = []
first = threading.Thread(target=lambda: kept.append(pytwill.KernelMatrix([0, 0])))
first.start(), first.join()
print(*kept[0] @ [1, 2])
"""
    assert python("-c", code).split() == ["3.0", "3.0"]


def test_python_may_end_while_a_daemon_thread_calls_it(python):
    code = """
import threading, time, numpy, pytwill
def loop():
    while True: pytwill.eigh(numpy.eye(60))
threading.Thread(target=loop, daemon=True).start()
time.sleep(0.3)
print("ended")
"""
    assert python("-c", code).split() == ["ended"]


def test_joblibs_workers_may_call_it():
    assert max(work(0), *joblib.Parallel(2)(joblib.delayed(work)(seed) for seed in range(2))) < 1e-10


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_may_call_it():
    work(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(work, [1]).get(timeout=120) < 1e-10
    assert work(2) < 1e-10


def test_ctrl_c_from_a_thread_that_needs_the_gil_stops_a_solve(python):
    code = """
import os, signal, threading, numpy, pytwill
# A job in the background starts with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    pytwill.helmholtz(numpy.ones((200, 200)), method="jacobi", maxiter=10**12)
except KeyboardInterrupt:
    print(*pytwill.solve([[4]], [1]))
"""
    assert python("-c", code).split() == ["0.25"]


def test_the_stubs_name_all_that_the_extension_has():
    stubs = ast.parse(Path(pytwill.__file__).with_name("_core.pyi").read_text())
    named = {node.name for node in stubs.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assert named == {name for name, value in vars(pytwill._core).items() if callable(value) and name[0] != "_"}


def test_the_report_is_in_the_package(python, tmp_path):
    python("-m", "pytwill.report", Path(__file__).parents[2] / "docs/study.csv", "-o", "report")
    assert "multiply-square" in (tmp_path / "report/index.html").read_text()


def test_the_example_draws_its_picture(python, tmp_path):
    assert "95% intervals" in python(Path(__file__).parents[2] / "examples/gaussian_process.py", "fit.png")
    assert (tmp_path / "fit.png").stat().st_size > 10000


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_it_runs_on_ranks(python, ranks):
    checks = Path(__file__).with_name("on_ranks.py")
    launcher = ["mpiexec", "-n", str(ranks)]
    assert python("-m", "mpi4py", checks, launcher=launcher, OMP_NUM_THREADS="1").split() == ["passed"]
