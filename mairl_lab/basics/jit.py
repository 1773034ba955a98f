"""Compiling loops with numba. It loads here alone, when a kernel is first called, so that a page draws first."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])
_INLINED: set[object] = set()


def kernel(function: Function) -> Function:
    """Run this function compiled. It may call other kernels and `inlined` helpers, by their bare names."""

    @wraps(function)
    def call(*arguments: object) -> object:
        return _compiled(function)(*arguments)

    return cast(Function, call)


def inlined(function: Function) -> Function:
    """Plain Python, which is also compiled into each kernel that calls it. Its loops unroll if passed constants."""
    _INLINED.add(function)
    return function


@cache
def _compiled(function: FunctionType) -> Callable[..., object]:
    from .compiler import compile_function

    scope = function.__globals__ | {name: _compiled(helper) for name, helper in _helpers(function).items()}
    copy = FunctionType(function.__code__, scope)
    return compile_function(copy, function in _INLINED, sorted(_source_files(function)))


def _helpers(function: FunctionType) -> dict[str, FunctionType]:
    used = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    return {name: inspect.unwrap(found) for name, found in used.items() if isinstance(found, FunctionType)}


def _source_files(function: FunctionType) -> set[Path]:
    return {Path(function.__code__.co_filename)}.union(*map(_source_files, _helpers(function).values()))
