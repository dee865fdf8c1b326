"""A command on a small file loads no library that would keep the user waiting."""

import gc
import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from reliability.cli import main
from validation.benchmark import scaling

HEAVY = [
    *("scipy.stats", "scipy.optimize", "scipy.linalg", "statsmodels", "patsy"),
    *("matplotlib", "PIL", "docx", "jinja2", "xlsxwriter", "flask"),
    *("pyreadstat", "python_calamine"),
]
ROLES = "--subject subject --rater rater --score score"
OTHERS = [
    f"rank-correlation pair.csv {ROLES} --method kendall",
    f"icc centres.csv {ROLES} --centre centre",
    f"deattenuate pair.csv {ROLES} --estimate 0.2 --se 0.1",
]
# One process serves for all: what a command loads is still there after it.
SCRIPT = """
import gc, json, sys
import scipy.special  # an older one loads SciPy's linear algebra itself
unavoidable = set(sys.modules)
from reliability.cli import main
heavy, commands = json.loads(sys.argv[1])
for command in commands:
    main(command.split(), standalone_mode=False)
    assert not (loaded := (sys.modules.keys() - unavoidable) & set(heavy)), (command, loaded)
assert gc.isenabled() and gc.get_freeze_count()
"""


def test_no_command_loads_a_heavy_library(tmp_path):
    scaling._studies(scaling.SMALL, tmp_path)
    commands = [*scaling.commands(scaling.SMALL), *OTHERS]
    assert {command.split()[0] for command in commands} == main.commands.keys() - {"app"}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, json.dumps([HEAVY, commands])],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()


def test_a_program_that_calls_the_command_keeps_its_garbage_collector():
    frozen = gc.get_freeze_count()
    assert CliRunner().invoke(main, "spearman-brown --icc 0.5 --k 3").exit_code == 0
    assert gc.isenabled()
    assert gc.get_freeze_count() <= frozen
