"""The words by which a lesson file names the window's views and controls, each with the id that the window knows.

Teachers' files use these words, so they stay as they are when a title in the window changes.
"""

MODES = {"Build": "build", "Draw boundary": "draw", "Find the size": "size", "Results": "results", "Predict": "predict"}
TABS = {
    "Neuron": "build.neuron",
    "Forward pass": "build.forward",
    "Matrices": "build.matrices",
    "Learning": "build.learning",
    "Layers": "build.layers",
    "Data": "build.data",
    "Metrics": "build.metrics",
}
VIEWS = {
    **MODES,
    **TABS,
    "Best model": "size.best",
    "Search": "size.search",
    "Can it be learned?": "size.starts",
    "Prune": "size.prune",
    "One network per range": "size.ranges",
    "2-D": "build.flat",
    "3-D": "build.solid",
    "Map": "build.map",
    "Draw": "build.pad",
}
FRESH_VIEWS = {"draw": "draw.by_rule", "build.forward": "build.forward.start"}
"""A step that shows one of these views shows it in its first state."""
CONTROLS = {
    **{name: name for name in ("palette", "building", "data", "training", "paint", "files", "export", "step")},
    **{name: name for name in ("reset", "pace", "timeline", "loss", "parameters", "tabs")},
    **{word: place for word, place in (MODES | TABS).items() if place != "build"},
}
