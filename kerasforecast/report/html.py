"""Self-contained HTML reports."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence

import jinja2
import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from kerasforecast.core.protocol import Section
from kerasforecast.report.tables import cell

STYLE = {
    "svg.fonttype": "none",  # text stays text, so the browser's fonts draw any script
    "svg.hashsalt": "kerasforecast",
    "text.parse_math": False,  # a $ in a name is not a formula
    "font.size": 9,
    "figure.constrained_layout.use": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "legend.frameon": False,
    "date.converter": "concise",
}


def render(
    title: str,
    verdict: Sequence[str],
    sections: Callable[[], list[Section]],
    facts: Mapping[str, object] | None = None,
    notes: Sequence[str] = (),
) -> str:
    """A page. `sections` is called here so that its figures are made in the report's style."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("kerasforecast", "report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(image=_image, cell=cell)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        page = templates.get_template("page.html")
        return page.render(title=title, verdict=verdict, sections=sections(), facts=facts, notes=notes)


def _image(figure: Figure) -> str:
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if axis.get_scale() == "log":  # its usual labels are formulas, which the style leaves as raw text
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(LogFormatter())
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
