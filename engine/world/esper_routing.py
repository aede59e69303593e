"""Makes esper's functions act on one world while a game's system or handler runs.

esper 3 keeps its current world in module variables, which every thread sees. So we never switch
it. Any other world runs in a *copy* of esper: the same functions, bound to that world's variables.

While some thread runs a game's code in a copy, esper's own functions forward each call to the copy
that the calling thread is in, or else to the game's current world. They stay the same function
objects, with other code in them, so a name from `from esper import ...` forwards too. The module
gets a subclass that does the same for variables. When the last such thread leaves, the code and the
class are put back. Importing this module changes nothing.
"""

import inspect
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from types import CodeType, FunctionType
from typing import Any, TypeAlias

import esper

Variables: TypeAlias = dict[str, Any]
"""The variables of one esper world, by the names that esper gives them."""

GAME: Variables = vars(esper)
"""Those of the game's current world."""

_CURRENT = "_current_world" if "_current_world" in GAME else "_current_context"  # before 3.3
_FACTORIES: dict[str, Callable[[], object]] = {
    "_entity_count": lambda: count(1),
    "_components": dict,
    "_entities": dict,
    "_dead_entities": set,
    "_get_component_cache": dict,
    "_get_components_cache": dict,
    "_processors": list,
    "_processors_dict": dict,
    "_cache_dirty": bool,
    "process_times": dict,
    "event_registry": dict,
}
VARIABLE_NAMES = tuple(name for name in _FACTORIES if name in GAME)
"""What a world has in this version, in the order in which esper stores one that is not current."""

_NAME_HOLDERS = tuple(key for key in (_CURRENT, "current_world") if isinstance(GAME.get(key), str))
_FUNCTIONS = {
    name: value
    for name, value in GAME.items()
    if isinstance(value, FunctionType) and value.__globals__ is GAME
}
_OWN_CODE = {name: function.__code__ for name, function in _FUNCTIONS.items()}


def current_name() -> str:
    """The name of the game's current world. Before 3.3, esper has no public way to ask."""
    return GAME[_CURRENT]  # type: ignore[no-any-return]


def new_variables() -> Variables:
    """The variables of an empty world."""
    return {name: _FACTORIES[name]() for name in VARIABLE_NAMES}


def variables_of(name: str) -> Variables:
    """The variables of one of the game's worlds. To assign to one, also call `store`."""
    if name in _borrowed:
        return _borrowed[name]
    if name == current_name():
        return GAME
    if name not in GAME["_context_map"]:  # the game deleted it, which ends its effects
        store(name, new_variables())
    return dict(zip(VARIABLE_NAMES, GAME["_context_map"][name], strict=True))


def store(name: str, variables: Variables) -> None:
    """Set the variables that esper will load when the game switches to one of its worlds."""
    GAME["_context_map"][name] = tuple(variables[key] for key in VARIABLE_NAMES)


def _functions_bound_to(variables: Variables) -> dict[str, FunctionType]:
    return {
        name: FunctionType(_OWN_CODE[name], variables, name, each.__defaults__, each.__closure__)
        for name, each in _FUNCTIONS.items()
    }


_GAME_FUNCTIONS = _functions_bound_to(GAME)


def copy_of_esper(variables: Variables, name: str) -> Variables:
    """The globals of a copy of esper whose current world has these variables and this name."""
    copy = GAME | variables | dict.fromkeys(_NAME_HOLDERS, name)
    copy.update(_functions_bound_to(copy))
    return copy


@dataclass(eq=False, slots=True)
class _Scope:
    """One thread's run of a game's code.

    Attributes:
        outer: The run that this one is inside.
        copy: The copy of esper that it runs in, or None for the game's current world.
        active: That copy, or None while the code has switched to one of the game's worlds.
        borrows: The game's world whose variables the copy holds until this run ends.
        return_to: The game's world to make current afterwards, if the code may have left it.
    """

    outer: "_Scope | None"
    copy: Variables | None = None
    active: Variables | None = None
    borrows: str | None = None
    return_to: str | None = None
    is_over: bool = False


class _ThreadState(threading.local):
    scope: _Scope | None = None


_thread = _ThreadState()
_scopes_in_copies: set[_Scope] = set()  # of every thread
_borrowed: dict[str, Variables] = {}  # the copies that the game's worlds are running in, by name
_lock = threading.RLock()


def run_in(world: Variables | str, function: Callable[..., object], *args: Any) -> None:
    """Call `function` in a copy of esper, or in the game's esper world of that name.

    It is no context manager, because nothing can clean up after an exception in an `__exit__`.
    """
    scope = _Scope(_thread.scope)
    try:
        try:
            _enter(scope, world)
            function(*args)
        finally:
            _leave(scope)
    finally:
        if not scope.is_over:  # a Ctrl-C landed in the first attempt
            _leave(scope)


def _enter(scope: _Scope, world: Variables | str) -> None:
    _thread.scope = scope
    if isinstance(world, str):
        name, world = world, variables_of(world)
        if world is GAME:
            scope.return_to = name
            return
        if name not in _borrowed:
            scope.borrows = name
            world = _borrowed[name] = copy_of_esper(world, name)
    scope.copy = scope.active = world
    _scopes_in_copies.add(scope)
    _update_forwarding()


def _leave(scope: _Scope) -> None:
    _thread.scope = scope.outer
    if scope.copy is not None:
        _scopes_in_copies.discard(scope)
        _update_forwarding()
    if scope.return_to is not None:
        _switch_game_to(scope.return_to)
    if scope.borrows in _borrowed:
        store(scope.borrows, _borrowed[scope.borrows])
        del _borrowed[scope.borrows]
    scope.is_over = True


def _switch_world(name: str) -> None:
    """`esper.switch_world` for code that we run: it can go to the game's worlds, and come back."""
    scope = _thread.scope
    if scope is None:
        _GAME_FUNCTIONS["switch_world"](name)
    elif scope.copy is not None and name == scope.copy[_CURRENT]:
        scope.active = scope.copy
    else:
        if scope.return_to is None:
            scope.return_to = current_name()
        scope.active = None
        _switch_game_to(name)


def _switch_game_to(name: str) -> None:
    if name != current_name():
        store(current_name(), GAME)  # before 3.8, esper does not, and so empties "default"
        _GAME_FUNCTIONS["switch_world"](name)


def _visible(otherwise: Variables) -> Variables:
    """The copy of esper that this thread is in, if it is in one."""
    scope = _thread.scope
    return (scope and scope.active) or otherwise


def _function_template(*args: Any, **kwargs: Any) -> Any:
    find: Any = "placeholder"
    return find()(*args, **kwargs)


def _generator_template(*args: Any, **kwargs: Any) -> Iterator[Any]:
    find: Any = "placeholder"
    yield from find()(*args, **kwargs)


def _forwarding_code(name: str) -> CodeType:
    """Code for one of esper's functions that forwards its calls.

    That function has esper's globals and no closure, so the code reaches ours as a constant.
    """

    def find() -> Any:
        return _switch_world if name == "switch_world" else _visible(_GAME_FUNCTIONS)[name]

    is_generator = inspect.isgeneratorfunction(_FUNCTIONS[name])
    code = (_generator_template if is_generator else _function_template).__code__
    constants = tuple(find if each == "placeholder" else each for each in code.co_consts)
    return code.replace(co_consts=constants, co_name=name)


def _forwarding_property(name: str) -> property:
    return property(
        lambda module: _visible(GAME)[name],
        lambda module, value: _visible(GAME).__setitem__(name, value),
    )


_FORWARDED = [
    name
    for name in _FUNCTIONS
    if not name.startswith("_") and name not in ("list_worlds", "delete_world")
]
_ForwardingModule = type(
    "ForwardingModule",
    (type(esper),),
    {
        # With a module's own lookup, Python 3.14 skips the properties in code that runs often.
        "__getattribute__": object.__getattribute__,
        **{name: _forwarding_property(name) for name in (*VARIABLE_NAMES, *_NAME_HOLDERS)},
    },
)
_TARGETS = [esper, *(_FUNCTIONS[name] for name in _FORWARDED)]
_ATTRIBUTES = ["__class__", *["__code__"] * len(_FORWARDED)]
_ORIGINAL = [type(esper), *(_OWN_CODE[name] for name in _FORWARDED)]
_FORWARDING = [_ForwardingModule, *map(_forwarding_code, _FORWARDED)]


def _update_forwarding() -> None:
    """Have esper forward calls if any thread is in a copy, and else put it back."""
    # On one line, so that a debugger's exception cannot come between the work and the unlocking.
    with _lock: _assign(_FORWARDING if _scopes_in_copies else _ORIGINAL)  # noqa: E701  # fmt: skip


def _assign(values: list[Any]) -> None:
    if type(esper) is not values[0]:
        list(map(setattr, _TARGETS, _ATTRIBUTES, values))  # one call, which no signal can divide
