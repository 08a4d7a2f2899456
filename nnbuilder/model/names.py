"""What layers and nodes are called, everywhere."""

from collections.abc import Iterable, Sequence

from nnbuilder.model.model import Model

UNBOUND = "unbound"


def layer_name(model: Model, level: int) -> str:
    return "Input" if level == 0 else "Output" if level == model.network.output_level else f"Hidden {level}"


def node_name(model: Model, level: int, index: int) -> str:
    if level == 0:
        node = model.inputs[index]
        return node.label if node else UNBOUND
    if level < model.network.output_level:
        return f"N{model.network.numbers[model.network.ids[level][index]]}"
    labels = model.output.labels(model.layers[-1]) if model.output else ()
    return labels[index] if index < len(labels) else UNBOUND


def shape_text(model: Model) -> str:
    return sizes_text(model.layers)


def sizes_text(layers: Iterable[int]) -> str:
    return " → ".join(f"{size:,}" for size in layers)


def hidden_text(widths: Iterable[int]) -> str:
    """As `--hidden` takes them."""
    return ",".join(map(str, widths)) or "none"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def capitalised(text: str) -> str:
    """`str.capitalize` would lower the rest, users' names too."""
    return text[0].upper() + text[1:]
