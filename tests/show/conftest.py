import json
import shutil
import subprocess
from pathlib import Path

import playwright
import pytest

from edcpaper.show.panels import TRAINING
from edcpaper.show.sliders import script

NODE = shutil.which("node", path=Path(playwright.__file__).parent / "driver") or "node"
CODE = script("drawing.js", *TRAINING, "rejecting.js")


@pytest.fixture(scope="session")
def run():
    def run(body, **given):
        """What the JavaScript `body` returns, with the playground's code and `given` in scope."""
        names = f"const {{ {', '.join(given)} }} = {json.dumps(given)};"
        program = f"{CODE}\n{names}\nconsole.log(JSON.stringify((() => {{ {body} }})()));"
        done = subprocess.run([NODE], input=program, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run
