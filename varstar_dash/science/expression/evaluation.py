"""Working an expression out, a column at a time.

A missing value stays missing: a star with no `feh` passes neither `feh < 0` nor `not feh < 0`.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from varstar_dash.errors import VarstarError
from varstar_dash.science.expression.syntax import HOW_TO_QUOTE, Expression
from varstar_dash.words import listed, shorten

FUNCTIONS: dict[str, np.ufunc] = {
    **{
        name: getattr(np, name)
        for name in ("abs", "sqrt", "log10", "exp", "sin", "cos", "tan", "hypot", "floor", "ceil")
    },
    "ln": np.log,
    "round": np.rint,
    "radians": np.radians,
    "min": np.minimum,
    "max": np.maximum,
}
_ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
}
_COMPARISONS: dict[type, np.ufunc] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_CONSTANTS = {"true": 1.0, "false": 0.0}
_UNDECIDED = 0.5  # between false and true, so that `and` is a minimum and `or` a maximum


class _Truth(NamedTuple):
    levels: Any  # 0, `_UNDECIDED` or 1 for each star


@dataclass(frozen=True)
class Evaluation:
    """`read(name)` returns a column or raises.

    Where the columns are `whole`, text that no star has is taken for a slip.
    """

    expression: Expression
    read: Callable[[str], pd.Series]
    whole: bool = True

    def result(self, count: int) -> pd.Series:
        """Return `count` floats, nullable booleans, or a column of text."""
        with np.errstate(all="ignore"):
            value = self._value(self.expression.tree)
        if isinstance(value, pd.Series):
            return value.reset_index(drop=True)
        if isinstance(value, _Truth):
            levels = np.broadcast_to(value.levels, count)
            return pd.Series(pd.arrays.BooleanArray(levels == 1, levels == _UNDECIDED))
        return pd.Series(
            np.broadcast_to(value, count) if np.ndim(value) == 0 else value, copy=False
        )

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant():
                return np.float64(self.expression.word(node))
            case ast.Name():
                return self._column(node)
            case ast.UnaryOp(op=ast.USub()):
                return -self._number(node.operand)
            case ast.UnaryOp(op=ast.UAdd()):
                return self._number(node.operand)
            case ast.UnaryOp(op=ast.Not()):
                return _Truth(1 - self._truth(node.operand))
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                return self._applied(_ARITHMETIC[type(node.op)], [node.left, node.right])
            case ast.BoolOp():
                join = np.minimum if isinstance(node.op, ast.And) else np.maximum
                return _Truth(reduce(join, map(self._truth, node.values)))
            case ast.Compare():
                pairs = zip(node.ops, pairwise([node.left, *node.comparators]), strict=True)
                return _Truth(reduce(np.minimum, (self._compared(op, *two) for op, two in pairs)))
            case ast.Call(func=ast.Name()):
                return self._called(node)
            case ast.Tuple():
                raise self.expression.mistake(node, "Write 1.5, not 1,5, and join with `and`.")
        raise self.expression.mistake(node, f"This cannot be worked out. {HOW_TO_QUOTE}")

    def _column(self, node: ast.Name) -> Any:
        name = self.expression.word(node)
        if (truth := _CONSTANTS.get(self.expression.source(node).lower())) is not None:
            return _Truth(np.float64(truth))
        try:
            values = self.read(name)
        except VarstarError as error:
            raise self.expression.mistake(node, str(error)) from None
        if pd.api.types.is_bool_dtype(values):
            return _Truth(values.to_numpy(float, na_value=_UNDECIDED))
        return values.to_numpy(float) if pd.api.types.is_numeric_dtype(values) else values

    def _number(self, node: ast.expr) -> Any:
        value = self._value(node)
        if isinstance(value, pd.Series):
            raise self.expression.mistake(node, "This is text, so it takes ==, != or in alone.")
        if isinstance(value, _Truth):
            return np.where(value.levels == _UNDECIDED, np.nan, value.levels)
        return value

    def _truth(self, node: ast.expr) -> Any:
        if not isinstance(value := self._value(node), _Truth):
            raise self.expression.mistake(node, "This is not a condition, as period > 1 is.")
        return value.levels

    def _applied(self, function: np.ufunc, nodes: list[ast.expr]) -> Any:
        inputs = [self._number(node) for node in nodes]
        value = function(*inputs)
        if function is np.power:  # NaN ** 0 is 1
            value = value + 0 * (inputs[0] + inputs[1])
        return np.where(np.isinf(value), np.nan, value)

    def _called(self, node: ast.Call) -> Any:
        name = self.expression.word(node.func).lower()
        if name == "log":
            raise self.expression.mistake(node.func, "Write log10, or ln for the natural one.")
        if name != "known" and name not in FUNCTIONS:
            problem = f"The functions are known, {', '.join(FUNCTIONS)}. {HOW_TO_QUOTE}"
            raise self.expression.mistake(node.func, problem)
        count = 1 if name == "known" else FUNCTIONS[name].nin
        if len(node.args) != count or node.keywords:
            raise self.expression.mistake(node, f"{name} takes {['one value', 'two'][count - 1]}.")
        if name != "known":
            return self._applied(FUNCTIONS[name], node.args)
        value = self._value(node.args[0])
        known = value.levels != _UNDECIDED if isinstance(value, _Truth) else pd.notna(value)
        return _Truth(np.asarray(known, float))

    def _compared(self, operator: ast.cmpop, left: ast.expr, right: ast.expr) -> Any:
        if isinstance(operator, ast.In | ast.NotIn):
            items = right.elts if isinstance(right, ast.Tuple | ast.List) else [right]
            matches = (self._compared(ast.Eq(), left, item) for item in items)
            among = reduce(np.maximum, matches, 0.0)
            return among if isinstance(operator, ast.In) else 1 - among
        is_equality = isinstance(operator, ast.Eq | ast.NotEq) and isinstance(left, ast.Name)
        if is_equality and isinstance(text := self._value(left), pd.Series):
            same = self._same_text(text, right)
            return same if isinstance(operator, ast.Eq) else 1 - same
        first, second = self._number(left), self._number(right)
        outcome = _COMPARISONS[type(operator)](first, second)
        return np.where(np.isnan(first) | np.isnan(second), _UNDECIDED, outcome)

    def _same_text(self, text: pd.Series, node: ast.expr) -> Any:
        """Compare text with a word, which needs no quotes, or with a column in backticks."""
        if not isinstance(node, ast.Name | ast.Constant):
            raise self.expression.mistake(node, 'Put this text in quotes, as in "OGLE-LMC-1".')
        word = self.expression.word(node)
        if self.expression.source(node).startswith("`"):
            other = pd.Series(self._value(node))
            same = text.to_numpy(object, na_value="") == other.to_numpy(object, na_value="")
            return np.where(text.isna().to_numpy() | other.isna().to_numpy(), _UNDECIDED, same)
        same = text.isin([word]).to_numpy()
        if not same.any():
            present = text.dropna().unique().tolist()
            spelt = [name for name in present if str(name).casefold() == word.casefold()]
            if self.whole and not spelt:
                some = listed(list(map(str, present)), 12) or "missing"
                problem = (
                    f"No star has {shorten(word)}, but {some}. A column here needs `backticks`."
                )
                raise self.expression.mistake(node, problem)
            if len(spelt) > 1:
                raise self.expression.mistake(
                    node, f"This could be {listed(spelt)}. Spell it exactly."
                )
            same = text.isin(spelt).to_numpy()
        return np.where(text.isna(), _UNDECIDED, same)
