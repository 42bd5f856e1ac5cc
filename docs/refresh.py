"""Run the tutorials, and store their outputs and the README's pictures: python docs/refresh.py [NAME...]"""

import base64
import io
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

DOCS = Path(__file__).parent
WARNING = re.compile(r"^\S+:\d+: (DataWarning: .*\n)(?:  .*\n)?", re.M)  # without its file and its code


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as scratch:
        NotebookClient(notebook, record_timing=False, coalesce_streams=True).execute(cwd=scratch)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":  # the rest is TensorFlow's log, which is about the machine
                output.text = "".join(WARNING.findall(output.text))
            if "image/png" in output.get("data", {}):
                picture = smaller(base64.b64decode(output.data["image/png"]))
                output.data["image/png"] = base64.b64encode(picture).decode()
                if "readme" in cell.metadata.get("tags", []):
                    (DOCS / "pictures" / f"{path.stem}.png").write_bytes(picture)
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("text") != ""]
    nbformat.write(notebook, path)


def smaller(png: bytes) -> bytes:
    packed = io.BytesIO()
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(packed, "png", optimize=True)
    return packed.getvalue()


if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(path.stem for path in DOCS.glob("tutorials/*.ipynb")):
        refresh(DOCS / "tutorials" / f"{name}.ipynb")
