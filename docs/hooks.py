"""MkDocs hooks, so that links that work in the repository work on the site too."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
OUTSIDE = ["benchmarks/results.md", "benchmarks/peers/*.txt", "tuning/README.md", "tuning/results/*/*"]


def on_files(files, config):
    """Take in the results that the docs link to, as if the repository's root were docs/."""
    for pattern in OUTSIDE:
        for path in sorted(ROOT.glob(pattern)):
            files.append(File.generated(config, path.relative_to(ROOT).as_posix(), abs_src_path=str(path)))


def on_page_markdown(markdown, page, **_):
    here = posixpath.dirname(page.file.src_uri) or "."
    source = Path(page.file.abs_src_path).parent

    def moved(link):
        target = (source / link[0]).resolve().relative_to(ROOT.resolve()).as_posix()
        return posixpath.relpath(target.removeprefix("docs/"), here)

    return re.sub(r"(?<=\]\()\.\./[^)#]+", moved, markdown)


def on_page_content(html, page, **_):
    """The notebook plugin leaves links as they are."""
    if page.file.src_uri.endswith(".ipynb"):
        return re.sub(r'(href="[^":#]+)\.(?:md|ipynb)\b', r"\1.html", html)
    return html
