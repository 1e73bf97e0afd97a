"""Which layers hold the temporal links, and which of their features hold the labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from tempre.corpora.common.type_names import TypeNames
from tempre.corpora.uima.cas import CasLink
from tempre.errors import TempreError


@dataclass
class _Layer:
    links: int = 0
    values: dict[str, Counter[str]] = field(default_factory=dict)
    """The counted values of each text feature. They are never shown, since it may be a comment."""


def choose_layers(
    links: Iterable[CasLink], wanted: Sequence[str], names: TypeNames, place: str
) -> dict[str, str | None]:
    """Map each layer of temporal links to the feature that holds its labels.

    The feature is None if the layer's own name is the label.
    """
    layers: dict[str, _Layer] = {}
    for link in links:
        layer = layers.setdefault(link.layer, _Layer())
        layer.links += 1
        for feature, values in link.labels.items():
            layer.values.setdefault(feature, Counter()).update(values)
    listed = ", ".join(f"{name} ({layer.links:,})" for name, layer in sorted(layers.items()))
    if not wanted and len(layers) > 1:
        raise TempreError(
            f"{place}: several layers have links: {listed}; {_advice('the temporal ones', 'NAME')}"
        )

    chosen: dict[str, str | None] = {}
    for given in wanted or layers:
        if not (found := _find(given, layers)):
            raise TempreError(
                f"{place}: '{given}' in 'link_layers' is neither a layer with links nor a feature "
                f"of one; the layers with links are: {listed or 'none'}"
            )
        name, named = found
        if name in chosen:
            raise TempreError(f"{place}: 'link_layers' names {name} twice; choose one feature")
        chosen[name] = named or _feature(name, layers[name], names, place)
    return chosen


def _find(given: str, layers: dict[str, _Layer]) -> tuple[str, str | None] | None:
    """Return the layer and any feature that a name in `link_layers` means, or None if unknown.

    The name may have its package, such as `webanno.custom`, and be in any letter case.
    """
    options: list[tuple[str, str, str | None]] = [(name, name, None) for name in layers]
    for name, layer in layers.items():
        options += [(f"{name}.{feature}", name, feature) for feature in layer.values]
    for spelled, name, feature in sorted(options, key=lambda each: -len(each[0])):
        if f".{given.strip()}".lower().endswith(f".{spelled}".lower()):
            return name, feature
    return None


def _feature(name: str, layer: _Layer, names: TypeNames, place: str) -> str | None:
    """Return the feature with a layer's labels: the only one with known labels, or with values.

    Return None if only the layer's own name is a known label, since its features then hold
    something else.
    """
    filled = [feature for feature, values in layer.values.items() if values]
    known = [feature for feature in filled if any(map(names.knows, layer.values[feature]))]
    if names.knows(name) and not known:
        return None
    features = known or filled or list(layer.values)[:1]
    if len(features) > 1:
        listed = ", ".join(f"{name}.{feature}" for feature in features)
        raise TempreError(
            f"{place}: several features may hold the labels: {listed}; "
            f"{_advice('one', f'{name}.FEATURE')}"
        )
    return features[0] if features else None


def _advice(which: str, example: str) -> str:
    """Return the part of an error message that shows how to set `link_layers`."""
    return f"name {which}, as in 'link_layers: [{example}]' or --link-layers {example}"
