"""Signature help for the built-in predicates."""

from lsprotocol import types

from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.rules import ALIASES
from hamlet_core.knowledge.vocabulary import VOCABULARY
from hamlet_lsp.descriptions import signature
from hamlet_lsp.view import View
from hamlet_lsp.words import Scan

OPTIONS = types.SignatureHelpOptions(trigger_characters=["(", ","], retrigger_characters=[")"])


def signature_help(view: View, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    """For a hyperparameter's values it also says which the estimator takes."""
    calls = Scan(view.outline.before(view.offset(params.position))[1]).calls
    call = next((call for call in reversed(calls) if call.name in VOCABULARY), None)
    if call is None or not (entry := VOCABULARY[call.name]).parameters:
        return None
    expected = {name: sort.expected for name, sort in entry.parameters}
    operator = OPERATORS.get(ALIASES.get(call.first(0), call.first(0)))
    spec = operator.parameters(view.analysis.space.task).get(call.first(1)) if operator else None
    if spec and "Values" in expected:
        expected["Values"] += f"; each is {spec.describe()}"
    parameters = [types.ParameterInformation(name, text) for name, text in expected.items()]
    information = types.SignatureInformation(signature(call.name), entry.summary, parameters)
    return types.SignatureHelp([information], 0, min(call.index, len(parameters) - 1))
