"""The papers that OGLE asks the users of each catalogue to cite."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from varstar_dash.formats.ogle.tables import read_readme
from varstar_dash.resources import data_rows

_KEYS = ["survey", "field", "class"]
_REMINDER = "The OGLE papers named in each catalogue's README"


def citations_for(stars: pd.DataFrame) -> tuple[str, ...]:
    """Return the papers behind the photometry and the catalogues that these stars are in."""
    papers = data_rows("ogle_citations.csv")
    cited, complete = set(), True
    for values in stars[_KEYS].drop_duplicates().itertuples(index=False):
        matches = [
            paper
            for paper in papers
            if all(
                not paper[k] or v in paper[k].split() for k, v in zip(_KEYS, values, strict=True)
            )
        ]
        cited |= {paper["citation"] for paper in matches}
        complete &= any(paper["class"] for paper in matches)
    return (*sorted(cited), *([] if complete else [_REMINDER]))


def readmes(folders: Iterable[Path], root: Path) -> str:
    """Join the folders' READMEs, which name each catalogue's papers and its revisions."""
    texts = {folder.relative_to(root) / "README": read_readme(folder) for folder in sorted(folders)}
    return "\n".join(f"==> {name} <==\n{text}" for name, text in texts.items() if text)
