"""Pictures as SVG text, shared by the app, notebooks and downloads. A cell is 100 units wide."""
