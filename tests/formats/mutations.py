"""Seeded damage for the fuzz tests."""

import copy

ODD_VALUES = [
    *(None, True, 0, 1, 2, -1, 3, 10**6, 10**30, 0.5, 1e300, -1e300),
    *("", "x", "softmax", "number", "category", "regression", "species", "island", "f4", "i1"),
    *([], {}, [[]], [0], [None], ["a", "a"]),
]


def damaged_bytes(content, random):
    content = bytearray(content)
    # A file's structure is mostly at its two ends.
    place = random.choice([random.randrange(len(content)), random.randrange(60), -random.randrange(1, 150)])
    match random.randrange(4):
        case 0:
            del content[place:]
        case 1:
            del content[place]
        case _:
            content[place] ^= 1 << random.randrange(8)
    return bytes(content)


def damaged_json(document, random):
    """A copy with one value, at any depth, replaced, repeated or removed."""
    parent = document = copy.deepcopy(document)
    while True:
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], dict | list) and parent[key] and random.random() < 0.85):
            break
        parent = parent[key]
    if (choice := random.random()) < 0.15:
        del parent[key]
    elif choice < 0.3 and isinstance(parent, list):
        parent.append(parent[key])
    else:
        parent[key] = random.choice(ODD_VALUES)
    return document
