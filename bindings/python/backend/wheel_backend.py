"""Builds the wheel with maturin, after building the `lanework` command for it.

maturin makes a module or a program, but not both. The command is the same program that cargo installs, so it starts
with no interpreter. MATURIN_PEP517_ARGS="--profile dev" gives a quick build of both.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin

DATA = Path("bindings/python/lanework.data")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

get_requires_for_build_wheel = maturin.get_requires_for_build_wheel


def build_command(settings: Mapping[str, Any] | None) -> Path:
    given = maturin.get_maturin_pep517_args(settings)
    options = {"--profile": "release"} | {
        key: given[given.index(key) + 1] for key in ("--profile", "--target") if key in given
    }
    # With the module selected too, the two share the build of every dependency.
    packages = ["-p", "lanework", "-p", "lanework-python", "--features", "cuda", "--bin", "lanework"]
    command = ["cargo", "build", "--locked", *packages, "--message-format", "json-render-diagnostics"]
    output = subprocess.check_output([*command, *(word for option in options.items() for word in option)], text=True)
    return next(Path(path) for line in output.splitlines() if (path := json.loads(line).get("executable")))


def build_wheel(
    wheel_directory: str, config_settings: Mapping[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    if shutil.which("cargo") is None:
        raise SystemExit("Building lanework needs Rust 1.95 or later, but cargo was not found. See https://rustup.rs.")
    command = build_command(config_settings)
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(command, DATA / "scripts")
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    finally:
        shutil.rmtree(DATA)


def build_sdist(sdist_directory: str, config_settings: Mapping[str, Any] | None = None) -> str:
    raise SystemExit("lanework has no source distribution. Install it from its git URL, or build a wheel.")
