"""Cut a module's syntax tree down to what some of its functions and classes need.

Users keep their methods and metrics in one file. A new metric or rival there must not count as a change of the others.
"""

import ast
from collections.abc import Collection, Iterable

# With these, code can reach a definition without writing its name.
_INDIRECT_ACCESS = {
    *("globals", "locals", "vars", "eval", "exec", "modules", "import_module", "__import__"),
    *("__getattr__", "__subclasses__", "__init_subclass__", "__globals__"),
}


def needed_statements(module: ast.Module, wanted: Collection[str]) -> list[ast.stmt]:
    """List a module's statements, without the definitions that `wanted` does not need and the imports of only those.

    A statement that could do more than bind a name, such as a decorated definition, always stays.

    >>> code = "import json, math\\ndef a(): return b()\\ndef b(): return math.pi\\ndef c(): return json"
    >>> print(*(ast.unparse(statement).splitlines()[0] for statement in needed_statements(ast.parse(code), ["a"])))
    import math def a(): def b():
    """
    all_words = _words_in(module.body)
    if not _INDIRECT_ACCESS.isdisjoint(all_words):
        return module.body

    unneeded = [statement for statement in module.body if _defined_name(statement)]
    words = {*wanted, *_words_in(statement for statement in module.body if not _defined_name(statement))}
    while True:
        reached = [statement for statement in unneeded if _defined_name(statement) in words]
        if not reached:
            break
        unneeded = [statement for statement in unneeded if statement not in reached]
        words |= _words_in(reached)

    # An import that nothing uses is there for its effect, and stays.
    foreign_words = all_words - words
    statements: list[ast.stmt] = []
    for statement in module.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statements += _imports_without(statement, foreign_words)
        elif statement not in unneeded:
            statements.append(statement)
    return statements


def _defined_name(statement: ast.stmt) -> str | None:
    """The name of a function, a class or a constant, if binding that name is all that the statement does."""
    if isinstance(statement, ast.FunctionDef) and not statement.decorator_list:
        return statement.name
    if isinstance(statement, ast.ClassDef) and not statement.decorator_list and not statement.keywords:
        return statement.name
    if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant) and len(statement.targets) == 1:
        return getattr(statement.targets[0], "id", None)
    return None


def _words_in(statements: Iterable[ast.stmt]) -> set[str]:
    """Collect every name, attribute and text in these statements. Any of them may refer to a definition."""
    words = set()
    for statement in statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                words.add(node.id)
            elif isinstance(node, ast.Attribute):
                words.add(node.attr)
            elif isinstance(node, ast.FunctionDef) and node.name in _INDIRECT_ACCESS:
                words.add(node.name)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                words.update(node.value.split("."))
    return words


def _imports_without(statement: ast.Import | ast.ImportFrom, names: Collection[str]) -> list[ast.stmt]:
    """Write an import as one statement for each name that it binds, leaving out these `names`."""
    imports: list[ast.stmt] = []
    for alias in statement.names:
        if (alias.asname or alias.name.partition(".")[0]) in names:
            continue
        if isinstance(statement, ast.Import):
            imports.append(ast.Import([alias]))
        else:
            imports.append(ast.ImportFrom(statement.module, [alias], statement.level))
    return imports
