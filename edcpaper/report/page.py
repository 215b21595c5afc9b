"""An executed notebook as one HTML file: no code, and nothing to fetch."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from edcpaper.data.files import replacing

Notebook = dict[str, Any]  # as in an .ipynb file
LEFT_OUT = {"remove-cell", "not-on-page"}
FOLDED = {"hide-cell": "Show the solution", "hide-output": "Show the table"}
HOW_TO_RUN = "> **Run it and change it.**"
RESPELT = {r"\\cr\b": r"\\\\", r"\{aligned\}": "{align*}", r"\\arg\b": r"\\mathrm{arg}\\,"}
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<main>
{body}
</main>
<footer>Made with edcpaper.{settings}</footer>
</body>
</html>
"""


def _mathml(latex: str, options: dict[str, Any]) -> str:
    """Browsers set MathML by themselves. An equation's number stands beside it."""
    tag = re.search(r"\\tag\{(.*?)\}", latex)
    latex = latex.replace(tag[0], "") if tag else latex
    for pattern, spelling in RESPELT.items():
        latex = re.sub(pattern, spelling, latex)
    formula = convert(latex, display="block" if options["display_mode"] else "inline")
    return formula + (f"<span>({html.escape(tag[1])})</span>" if tag else "")


def _link(renderer: Any, tokens: Any, index: int, *more: Any) -> str:
    """Other chapters do not travel with the page, so a link to one is left as plain text."""
    if not tokens[index].attrs["href"].startswith("http"):
        del tokens[index].attrs["href"]
    return renderer.renderToken(tokens, index, *more)


MARKDOWN = MarkdownIt().enable("table")
MARKDOWN.use(dollarmath_plugin, allow_digits=False, double_inline=True, renderer=_mathml)
MARKDOWN.add_render_rule("link_open", _link)
MARKDOWN.add_render_rule("image", lambda _, tokens, n, *more: html.escape(tokens[n].content))


def _output(output: dict[str, Any]) -> str:
    data = {kind: "".join(value) for kind, value in output.get("data", {}).items()}
    if "image/png" in data:
        facts = output["metadata"].get("image/png", {})
        look = "".join(
            f' {n}="{html.escape(str(facts[n]))}"' for n in ("alt", "width") if n in facts
        )
        return f'<img src="data:image/png;base64,{html.escape(data["image/png"])}"{look}>'
    if "text/html" in data:
        return data["text/html"]
    if text := data.get("text/markdown") or data.get("text/latex"):
        return MARKDOWN.render(text)
    text = "".join(output["text"]) if output.get("name") == "stdout" else data.get("text/plain")
    return f"<pre>{html.escape(text)}</pre>" if text else ""


def on_page(notebook: Notebook) -> Iterator[tuple[dict[str, Any], str, set[str]]]:
    """Each cell that belongs on a page, with its source and its tags."""
    for cell in notebook["cells"]:
        if not LEFT_OUT & (tags := set(cell["metadata"].get("tags", ()))):
            yield cell, "".join(cell["source"]), tags


def render(notebook: Notebook, title: str | None = None) -> str:
    """The prose and the outputs. `title` replaces the notebook's own."""
    parts = []
    for cell, source, tags in on_page(notebook):
        if cell["cell_type"] == "markdown":
            part = MARKDOWN.render(source.partition(HOW_TO_RUN)[0])
        else:
            part = "\n".join(map(_output, cell.get("outputs", ())))
        for tag in FOLDED.keys() & tags if part else ():
            part = f"<details><summary>{FOLDED[tag]}</summary>{part}</details>"
        parts.append(part)
    body = re.sub(r"(?<=\d) %(?=[ .,;:)<])", "\N{NO-BREAK SPACE}%", "\n".join(filter(None, parts)))
    own = re.search("<h1>(.*?)</h1>", body)
    title = html.escape(title) if title else re.sub("<.*?>", "", own[1]) if own else "edcpaper"
    body = body.replace(own[0], f"<h1>{title}</h1>", 1) if own else body
    given = notebook["metadata"].get("papermill", {}).get("parameters", {})
    shown = {n: ", ".join(map(str, v)) if isinstance(v, list) else v for n, v in given.items()}
    shown |= {"data": Path(str(given["data"])).name} if given.get("data") else {}
    settings = "; ".join(f"{n} = {v}" for n, v in shown.items() if n != "output_dir")
    style = (files(__package__) / "page.css").read_text("utf-8")
    settings = html.escape(f" Run with: {settings}." if settings else "")
    return PAGE.format(title=title, style=style, body=body, settings=settings)


def write_page(source: Path, output: Path) -> None:
    """`edcpaper page`. It runs nothing, so the notebook must have been executed to its end."""
    if output.exists() and source.exists() and output.samefile(source):
        raise ValueError(f"The output would overwrite {output}, which is the input.")
    if output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"A page is HTML, so name the output {output.stem}.html.")
    try:
        notebook = json.loads(source.read_bytes())
        code = [c for c in notebook["cells"] if c["cell_type"] == "code" and "".join(c["source"])]
        errors = [o for cell in code for o in cell["outputs"] if o["output_type"] == "error"]
        unrun = [cell for cell in code if cell["execution_count"] is None]
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{source.name} is not a notebook (an .ipynb file).") from None
    if errors:
        cause = " ".join(errors[0]["evalue"].split())
        raise ValueError(f"{source.name} stopped with an error: {cause}")
    if unrun:
        raise ValueError(f"{source.name} has cells that were not run. Run it with papermill first.")
    with replacing(output) as draft:
        draft.write_text(render(notebook), "utf-8")
