"""Threads, signals, forks and exits."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import grid

import lanework

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither fork nor SIGINT for a child")

WITHOUT_ADAPTER = {**os.environ, "WGPU_BACKEND": "metal" if sys.platform != "darwin" else "dx12"}

ENDLESS = """
        import lanework
        model = lanework.lattice.Model()
        model.add_species("A")
        model.add_reaction("-> A", 1e3)
        model.add_reaction("A ->", 1.0)
        simulation = lanework.lattice.Simulation(model)
        def endless():
            simulation.run(1e9)
"""


def read_until(stream, text):
    seen = ""
    while text not in seen:
        seen += (more := stream.read(1))
        assert more, seen
    return seen


@posix
def test_ctrl_c_stops_a_call_that_shows_its_progress_and_the_simulation_goes_on(python):
    script = """
        lanework.show_progress(True)
        try:
            endless()
        except KeyboardInterrupt:
            print("interrupted")
        print(simulation.run(0.5).times)
    """
    process = python(ENDLESS + script, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert "lanework: simulating" in read_until(process.stderr, "s simulated")
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=120)[0] == "interrupted\n[0.  0.5]\n" and process.returncode == 0


@posix
def test_an_interrupt_does_not_wait_for_work_that_cannot_stop_and_cancels_it():
    may_end, watches = threading.Event(), []

    def work(watch):
        watches.append(watch)
        signal.raise_signal(signal.SIGINT)
        may_end.wait()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            lanework._running.interruptibly(work)
    finally:
        signal.signal(signal.SIGINT, previous)
        may_end.set()
    solver, b = lanework.Solver(grid(20), method="cg", preconditioner="none"), lanework.to_device(np.ones(400))
    assert solver._system.solve(watches[0], b._buffer, 1, None)[1].status == "cancelled"


def test_other_threads_run_during_a_call_and_the_process_exits_without_it(python):
    script = """
        import threading, time
        lanework.lattice.Simulation(model).run(1e-3)
        threading.Thread(target=endless, daemon=True).start()
        kept = lanework.to_device([1.0]), lanework.bz2.BZ2Compressor()
        time.sleep(1)
        print("awake")
    """
    process = python(ENDLESS + script)
    assert process.communicate(timeout=120) == ("awake\n", "") and process.returncode == 0


def test_progress_is_shown_only_in_a_terminal_or_a_notebook(capsys, monkeypatch):
    monkeypatch.setattr(lanework._running, "QUIET_SECONDS", 0)
    for patch, is_shown in [
        (lambda inner: None, False),
        (lambda inner: inner.setattr(sys.stderr, "isatty", lambda: True), True),
        (lambda inner: inner.setitem(sys.modules, "ipykernel", None), True),
    ]:
        with monkeypatch.context() as inner:
            patch(inner)
            lanework._running.watched("resting", lambda _: time.sleep(0.5))
        assert ("lanework: resting" in capsys.readouterr().err) == is_shown


def test_threads_share_a_solver(random):
    A, loads = grid(4), random.normal(size=(8, 16))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lanework.Solver(A).solve, loads))
    assert_allclose(found, np.linalg.solve(A.toarray(), loads.T).T)


def test_trimming_frees_what_calls_left_and_no_data(random):
    A, b, keys = grid(4), random.normal(size=16), random.integers(1 << 32, size=1 << 19, dtype=np.uint32)
    solver, on_device = lanework.Solver(A), lanework.to_device(keys)
    solver.solve(b)
    ordered = lanework.sort(on_device)
    # The keys passed through a staging buffer, and were sorted through as much scratch.
    assert lanework.trim() >= 2 * keys.nbytes
    assert lanework.trim() == 0
    assert (on_device.numpy() == keys).all() and (ordered.numpy() == np.sort(keys)).all()
    assert_allclose(solver.solve(b), np.linalg.solve(A.toarray(), b))


def test_trimming_opens_no_device(python):
    process = python("import lanework; print(lanework.trim())", env=WITHOUT_ADAPTER)
    assert process.communicate(timeout=120) == ("0\n", "")


@posix
def test_a_forked_child_gets_an_error_unless_it_is_the_first_to_use_the_device(python):
    script = """
        import os, sys, lanework
        def in_child():
            if os.fork() == 0:
                arrays.clear()
                try:
                    print(lanework.cumsum([1, 2]))
                except RuntimeError as error:
                    print(error)
                sys.exit()
            print(os.wait()[1])
        arrays = []
        in_child()
        arrays.append(lanework.to_device([3, 4]))
        in_child()
        print(arrays[0].numpy())
    """
    first, first_status, second, second_status, parent = python(script).communicate(timeout=120)[0].splitlines()
    assert (first, first_status, second_status, parent) == ("[1 3]", "0", "0", "[3 4]")
    assert '"spawn"' in second


def test_with_no_adapter_the_error_says_how_to_get_one(python):
    process = python("import lanework; lanework.sort([1])", env=WITHOUT_ADAPTER)
    last_line = process.communicate(timeout=120)[1].splitlines()[-1]
    assert "NoAdapterError: no GPU adapter was found" in last_line and "install" in last_line
