"""The base of worlds, demos and settings: frozen values that an edit copies."""

from typing import Any, Self, dataclass_transform

import msgspec


@dataclass_transform(frozen_default=True, field_specifiers=(msgspec.field,))
class Value(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, cache_hash=True):
    """Hashable and comparable. Lists given for its fields become tuples."""

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            msgspec.structs.force_setattr(self, name, _frozen(getattr(self, name)))
        self._check()

    def _check(self) -> None:
        """Raise LabError if the fields make no sense together."""

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return type(self)(**{**msgspec.structs.asdict(self), **changes})


def _frozen(item: Any) -> Any:
    if hasattr(item, "tolist"):
        item = item.tolist()
    return tuple(map(_frozen, item)) if isinstance(item, list | tuple) else item
