"""`gate --prove` and `--since`, in the ways that real projects are laid out and installed."""

import json
import os
import shutil
import sys
import sysconfig

import pytest

from sandkeeper.gate import redirect

from proving import BUG, FIX, gate, make_project
from support.shell import run, sh
from tables import cases

PROVE = "--prove --fixes 1 --since main"
# As setuptools does for an editable install that cannot be one line of a .pth file.
FINDER = """
import importlib.util, sys
class Finder:
    def find_spec(name, path, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "calculator" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def project(world):
    return make_project(world)


@cases("how", {"a path file": "pth", "an import hook": "finder"})
def test_the_old_code_runs_though_the_project_is_installed_as_editable(world, project, how):
    del os.environ["PYTHONPATH"]
    sh(f"{sys.executable} -m venv --without-pip .venv", project.root)
    (site,) = project.root.glob(".venv/lib/*/site-packages")
    (site / "outer.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    (site / "finder.py").write_text(FINDER.format(str(project.root / "src/calculator/__init__.py")))
    (site / "calculator.pth").write_text("import finder" if how == "finder" else str(project.root / "src"))
    sh(f"echo .venv >> .gitignore; {FIX}", project.root)
    assert gate(project, PROVE, project.root / ".venv/bin/python").expect(0).out.count("holds") == 2


def test_a_program_that_a_step_starts_gets_the_old_code_too(project):
    steps = "import subprocess, sys\n" + project.read("features/steps/calculator_steps.py").replace(
        "getattr(calculator, verb)(n)",
        "int(subprocess.check_output([sys.executable, '-c', f'import calculator; print(calculator.double({n}))']))",
    )
    project.write("features/steps/calculator_steps.py", steps)
    sh(f"git commit -qam steps; {FIX}", project.root)
    gate(project, PROVE).expect(0)


def test_a_module_that_is_new_is_not_borrowed_but_a_built_one_is(project):
    sh("echo built.py >> .gitignore; touch src/calculator/built.py; git commit -qam ignore", project.root)
    sh(f"{FIX}; echo import calculator.built > features/steps/more.py", project.root)
    gate(project, PROVE).expect(0)
    sh("touch src/calculator/new.py; echo import calculator.new >> features/steps/more.py", project.root)
    gate(project, PROVE).expect(0, "today's steps for 1 cannot run on the code of")


def test_a_hang_is_proved_fixed(project):
    sh("sed -i 's/return n \\* n/while n * n == 9: pass\\n    return n + n/' src/calculator/__init__.py", project.root)
    sh("sed -i 's/@tdd_issue /&@tdd_hangs_3 /' features/a.feature; git commit -qam hang", project.root)
    sh(FIX, project.root)
    gate(project, PROVE).expect(0)
    assert "no end after 3 s" in project.verdict["proof"][0]["scenarios"][0]["message"]


@cases(
    "layout",
    {"at the root": ("mv features/* .; git add -A; git commit -qm root", "."), "moved": ("mv features specs", "specs")},
)
def test_a_suite_need_not_be_in_features(project, layout):
    sh(f"{layout[0]}; {FIX}", project.root)
    assert gate(project, f"{PROVE} {layout[1]}").expect(0).out.count("holds") == 2


def test_what_main_has_gained_since_is_not_taken_for_deleted(project):
    sh("git branch old; sed s/Three/Again/ features/a.feature > features/b.feature; git add .", project.root)
    sh("git commit -qm more; git switch -q old", project.root)
    assert "WARNING" not in gate(project, "--since main").expect(0).out


def test_another_suites_scenarios_are_not_this_ones(project):
    sh("cp -r features other; sed -i s/Three/Other/ other/a.feature; git add .; git commit -qm other", project.root)
    assert "WARNING" not in gate(project, "--since main other").expect(0).out


def test_a_scenario_that_a_new_setting_leaves_out_must_still_pass(project):
    project.write("features/half.feature", "Feature: H\n  Scenario: Four\n    When I half 4\n    Then I get 2")
    sh(f"git add .; git commit -qm half; {FIX}; sed -i 's,n // 2,0,' src/calculator/__init__.py", project.root)
    assert "WARNING" not in gate(project, "--since main -e half").expect(0).out
    project.write("behave.ini", "[behave]\nexclude_re = half")
    assert "nothing removed: features/half.feature::Four" in gate(project, PROVE).expect(1).out


@pytest.mark.parametrize(
    "arguments", ["--prove", "--prove --fixes 1", "--allow-removed", "--timeout soon", "--accept 1", "--repeat 2"]
)
def test_a_misuse_is_explained(project, arguments):
    gate(project, arguments).expect(2).expect_one_error()


@pytest.mark.parametrize("tag", ["tdd_hangs", "tdd_hangs_0", "tdd_hangs_5s", "tdd_raises", "tdd_raises_a.B"])
def test_a_malformed_tag_is_an_error(project, tag):
    project.write("features/a.feature", BUG.replace("@tdd_issue ", f"@tdd_issue @{tag} "))
    assert f"@{tag} must end in" in gate(project, "").expect(1).out


def test_a_bare_behave_refuses_to_run_without_asserts(project):
    project.write("features/environment.py", "from sandkeeper.gate.hooks import *")
    assert "asserts are switched off" in run([sys.executable, "-O", "-m", "behave"], project.root).said


def test_a_proof_can_run_within_a_proof(world):
    folders = [world.scratch / "inner", world.scratch / "outer"]
    for folder in folders:
        folder.mkdir()
        shutil.copy(redirect.__file__, folder / "sitecustomize.py")
        plan = {"source": str(folder / "source"), "sandbox": str(folder / "box"), "files": [], "gate": ""}
        (folder / "redirect.json").write_text(json.dumps(plan))
    os.environ["PYTHONPATH"] = ":".join(map(str, folders))
    result = run([sys.executable, "-c", "import colorsys"], world.scratch)
    assert (result.returncode, result.err) == (0, "")


def test_imports_are_left_alone_in_a_directory_that_has_been_deleted(tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    finder = redirect.Redirect("/source", "/sandbox", [], "/gate")
    assert [finder.twin(path) for path in ("", "built-in", "/source/a.py")] == ["", "built-in", "/sandbox/a.py"]
