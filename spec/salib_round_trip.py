"""Sweeps the Ishigami function with formic, and has SALib analyse the tables as they are. See scripts/check-salib."""

import json
import re
import subprocess
import sys
import tempfile
import traceback
from math import pi
from pathlib import Path

import numpy as np
import pandas as pd
from SALib.analyze import rbd_fast, sobol
from SALib.test_functions import Ishigami

MANUAL = Path(__file__).parent.parent / "docs/sweeps.md"
MODEL = """
local model = require("formic").model("ishigami")
local p = model:params({ x1 = 0, x2 = 0, x3 = 0, a = 7, noise = 0, doors = 1, limit = 4 })
model:measure("y", function(world)
  assert(p.x1 < p.limit, "too far")
  local y = math.sin(p.x1) * (1 + 0.1 * p.x3 ^ 4) + p.a * math.sin(p.x2) ^ 2
  return y + p.noise * (world:random() - 0.5)
end)
model:measure("sum", function()
  return p.doors + p.x1
end)
return model
"""
RANGES = [f"--vary=x{i}={-pi}:{pi}" for i in (1, 2, 3)]


def sweep(folder: Path, *options: str, status: int = 0) -> tuple[dict, pd.DataFrame]:
    (folder / "model.lua").write_text(MODEL)
    command = ["formic", "sweep", "model.lua", "--ticks=0", "--backend=lua", "--out=out", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stderr
    return json.loads((folder / "out/problem.json").read_text()), pd.read_csv(folder / "out/results.csv")


def exact(a: float = 7, b: float = 0.1) -> dict[str, np.ndarray]:
    """The indices, from the variances of the function's three terms."""
    first, second, joint = (1 + b * pi**4 / 5) ** 2 / 2, a**2 / 8, 8 * b**2 * pi**8 / 225
    total = first + second + joint
    return {"S1": np.array([first, second, 0]) / total, "ST": np.array([first + joint, second, joint]) / total}


def expect_indices(problem: dict, values: pd.Series, a: float = 7) -> dict:
    found = sobol.analyze(problem, values.to_numpy())
    for name, indices in exact(a).items():
        np.testing.assert_allclose(found[name], indices, atol=0.03)
    return found


def check_results(folder: Path) -> None:
    problem, rows = sweep(folder, *RANGES, "--sample=sobol:1024")
    assert list(rows.setting) == list(range(1, 1024 * 8 + 1))
    np.testing.assert_allclose(rows.y, Ishigami.evaluate(rows[problem["names"]].to_numpy()), atol=1e-9)
    np.testing.assert_allclose(expect_indices(problem, rows.y)["S2"][0, 2], exact()["ST"][2], atol=0.03)


def check_summary_of_seeds_and_listed_values(folder: Path) -> None:
    problem, _ = sweep(folder, *RANGES, "--vary=a=7,3", "--sample=sobol:1024", "--seeds=2", "--set=noise=0.5")
    groups = pd.read_csv(folder / "out/summary.csv").query("measure == 'y'").groupby("a")
    assert len(groups) == 2
    for a, rows in groups:
        expect_indices(problem, rows["mean"], a)


def check_whole_numbers(folder: Path) -> None:
    problem, rows = sweep(folder, "--vary=doors=1:4", "--vary=x1=0.0:3", "--sample=sobol:512")
    assert rows.doors.value_counts().to_dict() == dict.fromkeys((1, 2, 3, 4), 512 * 6 // 4)
    np.testing.assert_allclose(sobol.analyze(problem, rows["sum"].to_numpy())["S1"], [0.625, 0.375], atol=0.02)


def check_hypercube(folder: Path) -> None:
    problem, rows = sweep(folder, *RANGES, "--sample=lhs:4000")
    found = rbd_fast.analyze(problem, rows[problem["names"]].to_numpy(), rows.y.to_numpy(), num_resamples=2)
    np.testing.assert_allclose(found["S1"], exact()["S1"], atol=0.05)


def check_failed_runs_show(folder: Path) -> None:
    problem, rows = sweep(folder, *RANGES, "--sample=sobol:16", "--set=limit=2", status=1)
    assert len(rows) == 16 * 8 and list(rows.y.isna()) == list(rows.x1 >= 2)
    assert np.isnan(sobol.analyze(problem, rows.y.to_numpy())["ST"]).all()


def check_manual(folder: Path) -> None:
    blocks = re.findall(r"\n```(\w+)\n(.*?\n)```", MANUAL.read_text(), re.DOTALL)
    shell = "".join(code for language, code in blocks if language == "sh" and "soup" in code)
    subprocess.run(["bash", "-ec", shell], cwd=folder, check=True, capture_output=True)
    (python,) = (code for language, code in blocks if language == "python")
    printed = subprocess.check_output([sys.executable, "-c", python], cwd=folder, text=True)
    size, density = map(float, printed.strip("[]\n").split())
    assert 1 > size > density > 0.2, printed


def check_walk_through(folder: Path) -> None:
    blocks = re.findall(r"\n```(\w+)\n(.*?\n)```", MANUAL.with_name("study.md").read_text(), re.DOTALL)
    last = dict(blocks)
    (folder / "examples").symlink_to(MANUAL.parent.with_name("examples"))
    (folder / "town.lua").write_text(last["lua"])
    subprocess.run(["bash", "-ec", blocks[0][1] + last["sh"]], cwd=folder, check=True, capture_output=True)
    printed = subprocess.check_output([sys.executable, "-c", last["python"]], cwd=folder, text=True)
    assert printed == last["text"], printed


def main() -> int:
    checks = [check for name, check in globals().items() if name.startswith("check_")]
    failed = 0
    for check in checks:
        with tempfile.TemporaryDirectory() as folder:
            try:
                check(Path(folder))
            except (AssertionError, subprocess.CalledProcessError):
                traceback.print_exc()
                failed += 1
    print(f"{len(checks) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
