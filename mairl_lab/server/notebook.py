"""The one-cell notebook from which Voilà makes the app's page."""

import nbformat

TEMPLATE = "mairl-lab"


def app_notebook() -> nbformat.NotebookNode:
    cell = nbformat.v4.new_code_cell("from mairl_lab.app import Lab\n\nLab()")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"title": "MAIRL Lab", "kernelspec": kernel, "voila": {"template": TEMPLATE}}
    return nbformat.v4.new_notebook(cells=[cell], metadata=metadata)


def shows_the_app(notebook: nbformat.NotebookNode) -> bool:
    """A notebook says so by asking for the lab's template, as `notebooks/app.ipynb` and its copies do."""
    options = notebook["metadata"].get("voila")
    return isinstance(options, dict) and options.get("template") == TEMPLATE
