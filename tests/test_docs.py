"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from tests.support import ROOT

PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").rglob("*.md")])
# Commands that only read the collections the tests have.
READ_ONLY = re.compile(
    r"varstar-dash ((analyse|breaks|sparse|list|verify|relations|nearest|oddest|misfits"
    r"|progression|compare|correlations) (ogle|sdss|demo)\b.*|identify star.csv.*)"
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def desk(ogle, sdss, demo, real_data, tmp_path, monkeypatch):
    """A folder with the file that the examples speak of."""
    (tmp_path / "star.csv").symlink_to(real_data / "lightcurve-files" / "ztf_irsa_dde60_zr.csv")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name)
def test_python_examples_run(page, desk):
    names = {}
    for code in blocks(page, "python"):
        exec(compile(code, name(page), "exec"), names)
    assert "vd" in names


def test_command_examples_run(desk, cli):
    lines = {line for page in PAGES for code in blocks(page, "sh") for line in code.splitlines()}
    commands = sorted(match[1] for line in lines if (match := READ_ONLY.fullmatch(line)))
    assert commands
    for command in commands:
        result = cli(*shlex.split(command, comments=True))
        assert result.exit_code == 0, f"{command}: {result.output}"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            slugs = [re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{path}#{anchor}"
