"""The expressions of `where` and `derive`: arithmetic, with tests and choices."""

import re
from dataclasses import replace

from reportgen.core.syntax import BINDING, COMPARISONS, PRODUCT, SPELLINGS, Node, Parser, call

_SPELLINGS = SPELLINGS | {"=": "==", "<>": "!=", "&": "and", "&&": "and", "|": "or", "||": "or"}
_SPELLINGS |= {"!": "not", "~": "not", "[": "(", "]": ")", "%in%": "in"}
_FUNCTION_SPELLINGS = dict.fromkeys(("is.na", "isna", "isnull"), "missing")
_KEYWORDS = ("and", "or", "not", "in", "is", "if", "else", "true", "false")
_NO_VALUE = ("missing", "null", "blank", "none", "na")
_NOT, _COMPARE = 4, 5
_BINDING = BINDING | {"if": 1, "or": 2, "and": 3, "//": PRODUCT, "%": PRODUCT}
_BINDING |= dict.fromkeys((*COMPARISONS, "in", "not", "is"), _COMPARE)


def parse_expression(text: str) -> Node:
    return _ExpressionParser(text).whole()


class _ExpressionParser(Parser):
    binding = _BINDING
    spellings = _SPELLINGS
    may_quote = False  # it may hold a private value

    def token(self, match: re.Match[str]) -> Node:
        token = super().token(match)
        if token.is_bare_name and token.word.lower() in _KEYWORDS:
            return replace(token, kind="sign", word=token.word.lower())
        return token

    def function(self, typed: str) -> str:
        return _FUNCTION_SPELLINGS.get(typed.lower(), typed.lower())

    def hint(self) -> str:
        return "Put text in 'quotes', and a column name that has spaces or signs in `backticks`."

    def operand(self) -> Node:
        token = self.next
        if self.accept("true") or self.accept("false"):
            return call(token.word, token)
        if self.accept("not"):
            return call("not", token, self.expression(_NOT))
        if self.accept("if"):
            if not self.accept("("):
                raise token.error("write if(test, then, otherwise).")
            return call("if", token, *self.listed())
        return super().operand()

    def infix(self, left: Node) -> Node:
        token = self.next
        if token.word in COMPARISONS:
            return self._comparisons(left)
        if token.word in ("in", "not", "is"):
            return self._test(left)
        if self.accept("if"):
            test = self.expression(_BINDING["if"])
            self.expect("else")
            return call("if", token, test, left, self.expression(0))
        return super().infix(left)

    def _comparisons(self, left: Node) -> Node:
        """0 < x < 5 is 0 < x and x < 5."""
        chain = last = super().infix(left)
        while self.sign in COMPARISONS:
            token, middle = self.next, last.arguments[1]
            if middle.depth >= 3:  # it stands twice, so nested chains would double the tree
                raise token.error("join the two comparisons with and.")
            last = super().infix(middle)
            chain = call("and", token, chain, last)
        return chain

    def _test(self, left: Node) -> Node:
        token = self.tokens.pop()
        if token.word == "is":
            negated = self.accept("not")
            if self.next.word.lower() not in _NO_VALUE:
                raise token.error("write `is missing` or `is not missing`, or compare with ==.")
            self.tokens.pop()
            test = call("missing", token, left)
        else:
            if negated := token.word == "not":
                self.expect("in")
            if self.next == Node("column", "c"):  # as R lists them
                self.tokens.pop()
            if not self.accept("("):
                raise token.error("list the values in brackets, as in x in (1, 2).")
            test = call("in", token, left, *self.listed())
        return call("not", token, test) if negated else test
