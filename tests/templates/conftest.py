import json

import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def write_layout(tmp_path_factory):
    """Writes a layout.json for these fields beside a plain reference, in a new folder."""

    def write(fields, **more):
        folder = tmp_path_factory.mktemp("layout")
        Image.fromarray(np.full((500, 400), 255, np.uint8)).save(folder / "page.png")
        layout = {"reference": "page.png", "reference_is_blank": True, "bubble_size": [12, 10]}
        layout["fields"] = [{"name": name, "options": options} for name, options in fields.items()]
        (folder / "layout.json").write_text(json.dumps(layout | more))
        return folder / "layout.json"

    return write


@pytest.fixture(scope="session")
def write_form(tmp_path_factory):
    """Writes a template.toml in a new folder."""

    def write(text):
        folder = tmp_path_factory.mktemp("form")
        (folder / "template.toml").write_text(text, encoding="utf-8")
        return folder

    return write
