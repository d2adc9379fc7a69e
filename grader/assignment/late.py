"""The `late:` section of assignment.yaml."""

from msgspec import Struct


class LatePolicy(Struct, kw_only=True, forbid_unknown_fields=True):
    deadline: str
    timezone: str
