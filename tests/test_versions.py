"""The versions that CI tests are the ends of the ranges that an install accepts."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tempre.util import bundle


def pins(name):
    lines = (bundle.ROOT / "envs" / name).read_text().splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    return {canonicalize_name(package): Version(version) for package, version in pairs}


def accepted(package):
    project = tomllib.loads((bundle.ROOT / "pyproject.toml").read_text())["project"]
    return next(r.specifier for r in map(Requirement, project["dependencies"]) if r.name == package)


@pytest.mark.parametrize("package", pins("lowest.txt"))
def test_each_range_begins_at_the_lowest_version_that_is_tested(package):
    (start,) = (Version(each.version) for each in accepted(package) if each.operator == ">=")
    assert start == pins("lowest.txt")[package]


@pytest.mark.parametrize(("package", "further"), [("torch", 1), ("transformers", 0)])
def test_each_range_ends_at_the_newest_release_that_was_tested(package, further):
    """vLLM needs the torch after the pinned one. docs/tested.md says what has run on it."""
    pinned = pins("pins.txt")[package]
    assert pinned in accepted(package)
    assert f"{pinned.major}.{pinned.minor + further}" in accepted(package)
    assert f"{pinned.major}.{pinned.minor + further + 1}" not in accepted(package)
