import json

import pytest

from llm_gateway.errors import FileRefusedError
from tests.support.documents import extracted, place_of


def notebook(*cells):
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def test_cells_are_counted_with_the_empty_ones_and_hold_no_images():
    intro = {"cell_type": "markdown", "source": ["# Sales\n", "![chart](data:image/png;base64,QUJDRA==)"]}
    document = extracted(notebook(intro, code([]), code("plot()", {"data": {"image/png": "QUJDRA=="}})))
    assert (place_of("# Sales", document), place_of("plot()", document)) == ("cell 1", "cell 3")
    assert "QUJD" not in document.text


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ({"text": ["10%\r100%\n", "done\n"]}, "100%\ndone"),
        ({"ename": "OSError", "evalue": "full", "traceback": ["\x1b[31mline 2\x1b[0m"]}, "line 2\nOSError: full"),
        ({"data": {"text/plain": "<IPython.core.display.HTML object>", "text/html": "<b>Ready</b>"}}, "Ready"),
    ],
)
def test_an_output_is_the_text_that_a_reader_saw(output, shown):
    assert extracted(notebook(code("go()", output))).text == f"```\ngo()\nOutput:\n{shown}\n```\n"


def test_a_notebook_that_is_not_whole_is_damaged_but_other_json_is_text():
    cut = notebook(code("go()"))[:-5]
    assert extracted(cut, "cells.json") is None
    with pytest.raises(FileRefusedError, match="damaged notebook"):
        extracted(cut, "sales.ipynb")
