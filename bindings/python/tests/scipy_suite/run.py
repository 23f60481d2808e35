"""Runs SciPy's installed tests with lanework's drop-ins in the place of its functions.

A test counts only if it calls a drop-in. differences.txt gives the reason for each that is left out or must fail.
With --sample, a test function runs with only a few of its sets of parameters, and not at all if SciPy marks it as slow.
Other arguments go to pytest.
"""

import collections
import fnmatch
import functools
import importlib
import re
import sys
import warnings
import zlib
from pathlib import Path

import pytest

import lanework

SAMPLE = 6
SPARSE = "scipy.sparse.linalg"

# Each of SciPy's test modules, the module that it imports from, the names replaced there, and its tests of those.
SUITES = [
    (
        "_isolve.tests.test_iterative",
        "_isolve",
        "cg bicgstab gmres minres",
        r"[-\[](cg|bicgstab|gmres|minres)[-\]]|GMRES|precond_inverse",
    ),
    ("_isolve.tests.test_minres", "_isolve", "minres", ""),
    ("_isolve.tests.test_lsqr", "", "lsqr", ""),
    (
        "_dsolve.tests.test_linsolve",
        "_dsolve",
        "spsolve splu factorized",
        r"Test(Factorized|Linsolve|Splu)::(?!.*spilu|.*dlamch)",
    ),
    (
        "_eigen.arpack.tests.test_arpack",
        "_eigen.arpack",
        "eigsh",
        r"test_(symmetric|hermitian|eigsh|parallel|reentering)",
    ),
    ("_eigen.lobpcg.tests.test_lobpcg", "_eigen.lobpcg", "lobpcg", ""),
    ("_eigen.lobpcg.tests.test_lobpcg", "", "eigsh", ""),
    ("scipy.linalg.tests.test_basic", "scipy.linalg", "solve_banded", "TestSolveBanded"),
]


def full_name(module):
    return module if module.startswith("scipy") else f"{SPARSE}.{module}".rstrip(".")


def read_differences():
    """Each is a kind, a pattern for the test's name, and a reason."""
    reason = None
    for line in (Path(__file__).parent / "differences.txt").read_text().splitlines():
        if line.startswith(" "):
            kind, pattern = line.split(maxsplit=1)
            yield kind, pattern.replace("[", "[[]"), reason
        elif line and not line.startswith("#"):
            reason = line


class StandIns:
    def __init__(self, is_sample):
        self.is_sample, self.calls, self.tally = is_sample, 0, collections.defaultdict(collections.Counter)

    def pytest_configure(self):
        for _, module, names, _ in SUITES:
            for name in names.split():
                setattr(importlib.import_module(full_name(module)), name, self.counted(name))

    @functools.cache  # noqa: B019
    def counted(self, name):
        @functools.wraps(getattr(lanework.scipy, name))
        def stand_in(*arguments, **options):
            self.calls += 1
            return getattr(lanework.scipy, name)(*arguments, **options)

        return stand_in

    def pytest_collection_modifyitems(self, items):
        patterns = {full_name(tests): pattern for tests, _, _, pattern in SUITES}
        differences, functions = list(read_differences()), collections.defaultdict(list)
        left_out = ("internal", "varies") if self.is_sample else ("internal",)
        for item in items:
            name = item.nodeid.split("::", 1)[1]
            listed = [(kind, why) for kind, pattern, why in differences if fnmatch.fnmatchcase(name, pattern)]
            kind, reason = listed[0] if listed else (None, None)
            if re.search(patterns[item.module.__name__], name) and kind not in left_out:
                if kind:
                    item.add_marker(pytest.mark.xfail(reason=reason, strict=kind == "fails"), append=False)
                functions[item.module, item.cls, item.originalname].append(item)
        if self.is_sample:
            for cases in functions.values():
                cases[:] = sorted(cases, key=lambda item: zlib.crc32(item.name.encode()))[:SAMPLE]
        items[:] = [item for cases in functions.values() for item in cases]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        before = self.calls
        yield
        assert self.calls > before, "the test called no drop-in"

    def pytest_runtest_logreport(self, report):
        is_ours = getattr(report, "wasxfail", None) in [reason for _, _, reason in read_differences()]
        if report.when == "call" and (not report.skipped or is_ours):
            self.tally[Path(report.location[0]).stem][report.passed] += 1

    def pytest_terminal_summary(self, terminalreporter):
        for module, counts in [*self.tally.items(), ("in all", sum(self.tally.values(), collections.Counter()))]:
            terminalreporter.write_line(f"{module}: {counts[True]} of {counts.total()} pass")


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        lanework.adapter()
    arguments = [word for word in sys.argv[1:] if word != "--sample"]
    modules = dict.fromkeys(full_name(tests) for tests, *_ in SUITES)
    options = ["-q", "-p", "no:cacheprovider", "--disable-warnings", "--pyargs", *modules, *arguments]
    is_sample = "--sample" in sys.argv
    sys.exit(pytest.main(options + ["-m", "not slow and not xslow"] * is_sample, [StandIns(is_sample)]))
