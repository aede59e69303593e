"""Rules about the source's structure that the import linter and mypy do not check."""

import ast
import tomllib
from collections import defaultdict

from support import ROOT

FOLDERS = ("components", "systems", "engine", "scenes")
TREES = {
    path.relative_to(ROOT): ast.parse(path.read_text("utf-8"))
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*.py")
}


def package_of(path):
    """`components/base/` holds the bases of the classes in `components/`, so they are one."""
    return "components" if path.parts[0] == "components" else path.parent.as_posix()


def names_defined_in(tree):
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.Name(id=name, ctx=ast.Store()):
                yield name
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name, ctx=ast.Store()):
                yield name


def private_names_used_in(tree):
    for node in ast.walk(tree):
        names = [node.attr] if isinstance(node, ast.Attribute) else []
        names += [alias.name for alias in node.names] if isinstance(node, ast.ImportFrom) else []
        yield from (name for name in names if name.startswith("_") and not name.endswith("__"))


def test_no_package_uses_a_private_name_of_another():
    owners = defaultdict(set)
    for path, tree in TREES.items():
        for name in names_defined_in(tree):
            owners[name].add(package_of(path))
    named_tuple_methods = {"_make", "_replace", "_asdict", "_fields"}
    assert "components" in owners["_checks"]
    assert [
        f"{path}: {name}"
        for path, tree in TREES.items()
        for name in set(private_names_used_in(tree)) - named_tuple_methods
        if owners[name] and package_of(path) not in owners[name]
    ] == []


def test_no_two_classes_share_a_name():
    """A demo is named for what it shows, such as Springs, and a private class is for its file."""
    places = defaultdict(list)
    for path, tree in TREES.items():
        for node in tree.body if path.parts[0] != "scenes" else ():
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path.as_posix())
    assert places["World"] == ["engine/world/world.py"]
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_a_wheel_gets_every_package():
    """An editable install finds a package that is not listed, so no other test would notice."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    found = {
        ".".join(("tuftfx", *path.parent.parts[path.parts[0] == "engine" :]))
        for path in TREES
        if path.name == "__init__.py"
    }
    found = {name.removeprefix("tuftfx.testing.") for name in found}
    assert sorted(found) == sorted(listed["packages"])
