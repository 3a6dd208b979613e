"""Builds key programs for tests."""

from driver import SOURCE

EXAMPLES = SOURCE / "docs" / "examples"


def step(name, op, key="k", **fields):
    return {"name": name, "op": op, "key": key, **fields}


def draw(name, key="k", **fields):
    return step(name, "uniform", key, **{"shape": [9], "dtype": "f32", **fields})


def program(*steps, **fields):
    """Each step is an output. The inputs are the key k and, if a step needs it, the value v."""
    inputs = [{"name": "k", "type": "key"}]
    if any("value_from" in one for one in steps):
        inputs.append({"name": "v", "type": "value"})
    outputs = [one["name"] for one in steps]
    return {"schema_version": 1, "inputs": inputs, "steps": steps, "outputs": outputs, **fields}
