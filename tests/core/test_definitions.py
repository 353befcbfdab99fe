import ast

import pytest

from fewlabel.core.definitions import needed_statements

MODULE = """
import math
import patches
from helpers import clean, plot

SCALE = 2
TABLE = {"a": lambda: listed()}

def listed(): return 1
def helper(): return clean(SCALE)
def by_text(): return 3
def other(): return plot(math.pi)

@register
def decorated(): return 4

class Base:
    def fit(self): return helper()

class Mine(Base):
    step = "by_text"
"""


def needed(code):
    return [ast.dump(statement) for statement in needed_statements(ast.parse(code), ["Mine"])]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SCALE = 2", "SCALE = 3"),
        ("return 1", "return 0"),
        ("clean(SCALE)", "SCALE"),
        ("return 3", "return 0"),
        ("return 4", "return 0"),
        ("return helper()", "return 0"),
        ("import patches", ""),
        ("from helpers", "from others"),
    ],
)
def test_a_change_of_anything_that_the_class_can_reach_counts(old, new):
    assert needed(MODULE.replace(old, new)) != needed(MODULE)


def test_another_definition_and_its_imports_do_not_count():
    without = MODULE.replace("def other(): return plot(math.pi)", "").replace("import math", "").replace(", plot", "")
    assert needed(without) == needed(MODULE)


@pytest.mark.parametrize("lookup", ["globals()[name]", "getattr(sys.modules[__name__], name)", "Base.__subclasses__()"])
def test_everything_counts_where_definitions_are_looked_up_indirectly(lookup):
    code = MODULE.replace("return helper()", f"return {lookup}")
    assert needed(code.replace("math.pi", "0")) != needed(code)
