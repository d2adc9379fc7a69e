"""The file that students start from, as a module and as a notebook made from that module."""

import ast
import symtable
from collections.abc import Iterator
from pathlib import Path

from grader.assignment import Assignment
from grader.errors import InputError
from grader.files import decode_text

STARTER_FILE = "starter.py"

_METHOD_KINDS = {"staticmethod", "classmethod", "property"}
_INTRODUCTION = """\
# {title}

The handout says what each part must do. Write your answers in the cells below and keep the names
and the order of the arguments. You may add cells and helper functions. Hand in this notebook as
`{name}.ipynb`."""
_CHECKING = """\
## Check your work

Run the cells above, then the one below. It runs the public checks on your functions as they are
now. The notebook must lie in the handout folder.

On Colab, first upload the handout's zip and run these lines in a cell, with the real names:

```
!unzip HANDOUT.zip
%cd HANDOUT_FOLDER
%pip install -r requirements.txt
```"""


def starter_source(assignment: Assignment) -> str:
    """The folder's starter.py, or else the bare signatures of the reference's parts."""
    if (own := assignment.folder / STARTER_FILE).is_file():
        return _read_python(own)
    path = assignment.reference_file()
    source = _read_python(path)
    module = ast.parse(source)
    blocks = ["import numpy as np"]
    for part in assignment.settings.checked_parts:
        definition = _find(part, module.body)
        if isinstance(definition, ast.ClassDef):
            blocks.append(_class_stub(part, definition, module))
        elif definition:
            blocks.append(_function_stub(part, _signature(definition.args)))
        elif part in symtable.symtable(source, path.name, "exec").get_identifiers():
            blocks.append(_function_stub(part, "*args"))  # imported or computed, so not readable
        else:
            raise InputError(f"{path} does not define `{part}`: define it, or add a {STARTER_FILE}")
    return "\n\n\n".join(blocks) + "\n"


def starter_notebook(assignment: Assignment) -> str:
    """The text of an .ipynb file whose code cells are `starter_source`, and a self-check."""
    import nbformat  # slow to import
    from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

    settings = assignment.settings
    title = settings.title or settings.name
    cells = [new_markdown_cell(_INTRODUCTION.format(title=title, name=settings.name))]
    for part, code in _sections(starter_source(assignment), settings.checked_parts):
        if part:
            points = settings.parts[part].points
            cells.append(new_markdown_cell(f"## `{part}` ({points:g} point{'s' * (points != 1)})"))
        if code := code.strip("\n"):
            cells.append(new_code_cell(code))
    cells += [new_markdown_cell(_CHECKING), new_code_cell("import grader\n\ngrader.check()")]
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # random by default
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel})) + "\n"


def _read_python(path: Path) -> str:
    text = decode_text(path.read_bytes())
    if text is None:
        raise InputError(f"{path}: not a text file")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        compile(text, path.name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path}: not valid Python: {error}") from None
    return text


def _find(name: str, body: list[ast.stmt]) -> ast.FunctionDef | ast.ClassDef | ast.Lambda | None:
    """What `name` stands for once `body` has run."""
    for index, statement in reversed(list(enumerate(body))):
        match statement:
            case ast.FunctionDef() | ast.ClassDef() if statement.name == name:
                return statement
            case ast.Assign(targets=[ast.Name(id=target)], value=value) if target == name:
                if isinstance(value, ast.Name):
                    return _find(value.id, body[:index])
                return value if isinstance(value, ast.Lambda) else None
    return None


def _function_stub(name: str, signature: str, indent: str = "") -> str:
    return f"{indent}def {name}({signature}):\n{indent}    raise NotImplementedError"


def _signature(arguments: ast.arguments) -> str:
    """Without annotations or computed defaults, which may name pieces of the solution."""
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    arguments.defaults = [_plain(default) for default in arguments.defaults]
    arguments.kw_defaults = [default and _plain(default) for default in arguments.kw_defaults]
    return ast.unparse(arguments)


def _plain(default: ast.expr) -> ast.expr:
    try:
        ast.literal_eval(default)
    except ValueError:
        return ast.Constant(None)
    return default


def _class_stub(name: str, definition: ast.ClassDef, module: ast.Module) -> str:
    methods: dict[str, str] = {}
    fields: dict[str, str] = {}
    for member in _members(definition, module):
        if isinstance(member, ast.AnnAssign) and "ClassVar" not in ast.unparse(member.annotation):
            field = ast.unparse(member.target)
            default = f"={ast.unparse(_plain(member.value))}" if member.value else ""
            fields[field] = field + default
        elif isinstance(member, ast.FunctionDef) and _is_public(member):
            kinds = _METHOD_KINDS.intersection(map(ast.unparse, member.decorator_list))
            stub = _function_stub(member.name, _signature(member.args), "    ")
            methods[member.name] = "".join(f"    @{kind}\n" for kind in sorted(kinds)) + stub
    if any("dataclass" in ast.unparse(decorator) for decorator in definition.decorator_list):
        signature = ", ".join(["self", *fields.values()])
        methods = {"__init__": _function_stub("__init__", signature, "    "), **methods}
    return f"class {name}:\n" + ("\n\n".join(methods.values()) or "    pass")


def _members(definition: ast.ClassDef, module: ast.Module) -> Iterator[ast.stmt]:
    """A class's statements, after those that it inherits from classes of the same file."""
    earlier = module.body[: module.body.index(definition)]
    for base in reversed(definition.bases):
        if isinstance(parent := _find(ast.unparse(base), earlier), ast.ClassDef):
            yield from _members(parent, module)
    yield from definition.body


def _is_public(method: ast.FunctionDef) -> bool:
    if any(ast.unparse(item).startswith(f"{method.name}.") for item in method.decorator_list):
        return False  # a property's setter
    special = method.name.endswith("__") and method.name != "__post_init__"
    return special or not method.name.startswith("_")


def _sections(source: str, parts: list[str]) -> list[tuple[str | None, str]]:
    """The source cut into parts and what lies between. A comment goes with the code below it."""
    lines = source.split("\n")
    starts: list[tuple[str | None, int]] = [(None, 0)]
    end = 0
    for statement in ast.parse(source).body:
        name = getattr(statement, "name", None)
        part = name if name in parts else None
        if part != starts[-1][0]:
            starts.append((part, end))
        end = statement.end_lineno or end
        while end < len(lines) and lines[end].startswith((" ", "\t")):
            end += 1  # an indented comment at the end of a body
    ends = [start for _, start in starts[1:]] + [len(lines)]
    return [(part, "\n".join(lines[a:b])) for (part, a), b in zip(starts, ends, strict=True)]
