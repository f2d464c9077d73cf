"""The Markdown pages: their links lead somewhere, and their terminal sessions are what the command prints."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import Retentio

ROOT = Path(__file__).parents[2]
NOT_OURS = {"target", "node_modules", "dist"}


def markdown_pages() -> list[Path]:
    pages = []
    for folder, folders, files in os.walk(ROOT):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in NOT_OURS]
        pages += [Path(folder, name) for name in files if name.endswith(".md")]
    return sorted(pages)


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each relative link."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    parts = (target.partition("#") for target in targets if not re.match(r"[a-z]+:", target))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def sessions(page: Path) -> str:
    return "".join(re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text()))


def test_every_relative_link_resolves() -> None:
    found = [(page, target, anchor) for page in markdown_pages() for target, anchor in links(page)]
    broken = [
        f"{page.relative_to(ROOT)}: {target}#{anchor}"
        for page, target, anchor in found
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert found and not broken


def test_the_index_lists_every_page() -> None:
    index = ROOT / "docs/README.md"
    assert not set(index.parent.glob("*.md")) - {index} - {target for target, _ in links(index)}


def test_every_command_is_described(retentio: Retentio) -> None:
    usage = subprocess.run([retentio.binary, "--help"], capture_output=True, text=True, check=True).stdout
    commands = set(re.findall(r"(?m)^  ([a-z]+)  ", usage)) - {"help"}
    first_cells = "".join(re.findall(r"(?m)^\|[^|]*", (ROOT / "docs/cli.md").read_text()))
    assert commands == set(re.findall(r"`([a-z]+)", first_cells))


@pytest.mark.parametrize("page", [page for page in markdown_pages() if sessions(page)], ids=lambda page: page.name)
def test_a_terminal_session_is_true(page: Path, retentio: Retentio) -> None:
    """A page's commands share a new store. Output is compared where it is shown, and `…` stands for an id."""
    for step in re.split(r"(?m)^\$ retentio ", sessions(page))[1:]:
        arguments, _, shown = step.partition("\n")
        command = [retentio.binary, *shlex.split(arguments)]
        done = subprocess.run(command, env=retentio.environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        assert not shown or re.sub(r"\b(ep|fact)_[0-9a-f]+", r"\1_…", done.stdout) == shown
