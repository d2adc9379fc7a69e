"""Reading assignment.yaml, with errors that name the file and the field."""

import re
from pathlib import Path
from typing import Any

import msgspec
import yaml

from grader.assignment.settings import Part, Settings
from grader.errors import InputError
from grader.files import decode_text

LARGEST_FILE = 256_000


class _TextLoader(yaml.BaseLoader):
    """Reads every value as text, so that `no`, `010` and `23:59` stay what was typed."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"`{name}` appears twice", key.start_mark)
            seen.add(name)
        mapping = super().construct_mapping(node, deep)
        return {key: value for key, value in mapping.items() if value not in ("", "null", "~")}


def read_settings(path: Path) -> Settings:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path}: larger than the limit of {LARGEST_FILE // 1000} KB")
    try:
        fields = yaml.load(decode_text(path.read_bytes()) or "", _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not readable as YAML: {error}") from None
    if not isinstance(fields, dict):
        raise InputError(f"{path}: expected the fields `name`, `reference` and `parts`")
    # msgspec leaves a mapping's key out of its messages, so each part is tried by itself first.
    if isinstance(parts := fields.get("parts"), dict):
        for name, part in parts.items():
            _convert(part, Part, path, f"parts.{name}")
    return _convert(fields, Settings, path, "")


def _convert(fields: Any, kind: type, path: Path, prefix: str) -> Any:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$")
        field = (prefix + field.rstrip("`")).lstrip(".")
        problem = re.sub(r"^Object (contains )?", "", problem).replace("`str`", "text")
        problem = problem.replace("`float`", "a number").replace("`int`", "a whole number")
        raise InputError(f"{path}: {f'`{field}`: ' if field else ''}{problem}") from None
