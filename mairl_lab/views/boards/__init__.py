"""Each kind of world, and what happens in it, as SVG."""
