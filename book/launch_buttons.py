"""A Sphinx extension. With the repository's address set, it turns on the theme's Colab, Binder and
source buttons, and fills the address into the pages. Without it, it does nothing.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from edcpaper import repository

COLAB_BRANCH = "built-for-colab"  # the Pages workflow puts the filled-in notebooks there


def turn_on_buttons(app: Sphinx, config: Config) -> None:
    config.html_theme_options |= {
        "repository_url": repository.address(),
        "repository_branch": "main",
        "use_repository_button": True,
        "use_source_button": True,
        "launch_buttons": {
            "binderhub_url": "https://mybinder.org",
            "colab_url": "https://colab.research.google.com",
            "notebook_interface": "jupyterlab",
        },
    }


def aim_colab(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Colab opens a notebook alone, so only one that can install the package gets the button.

    It must also open a copy that has the address, which the notebooks on `main` lack.
    """
    for group in context["header_buttons"]:
        if group["label"] != "launch-buttons":
            continue
        [colab] = (button for button in group["buttons"] if button["text"] == "Colab")
        if repository.EMPTY_ADDRESS in Path(app.env.doc2path(page)).read_text("utf-8"):
            colab["url"] = colab["url"].replace("/blob/main/", f"/blob/{COLAB_BRANCH}/")
        else:
            group["buttons"].remove(colab)


def fill_in_page(app: Sphinx, page: str, source: list[str]) -> None:
    source[0] = repository.filled_in(source[0])


def fill_in_downloads(app: Sphinx, error: Exception | None) -> None:
    for download in Path(app.outdir, "_sources").rglob("*.ipynb"):
        download.write_text(repository.filled_in(download.read_text("utf-8")), "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    if repository.address():
        app.connect("config-inited", turn_on_buttons)
        app.connect("source-read", fill_in_page)
        app.connect("html-page-context", aim_colab, priority=600)  # after the theme's buttons
        app.connect("build-finished", fill_in_downloads, priority=400)  # before offline_site
    # When this value changes, Sphinx reads every page again.
    app.add_config_value("edcpaper_repository", repository.address(), rebuild="env")
    return {"parallel_read_safe": True, "parallel_write_safe": True}
