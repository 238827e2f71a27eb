"""Ties a page's view to its controls, its URL and its callbacks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update, set_props

from varstar_dash.errors import VarstarError
from varstar_dash.web.editions import EDITIONS, REFRESH, is_outdated
from varstar_dash.web.figures.base import message_figure, without_webgl
from varstar_dash.web.jobs.polling import COMPUTING
from varstar_dash.web.parts.panels import sentence
from varstar_dash.web.views import STATED, V, defaults, from_values

Callback = Callable[..., Any]

_OUTDATED = "The collection had just changed. Look at the page as it is now, and try again."


@dataclass(frozen=True)
class Form(Generic[V]):
    """The controls of one page: one per field of `view`, with the id `<name>-<field>`.

    `resets` names, for a field, those that return to their defaults when it changes.
    Changes to `passing` fields update the URL without adding a step to the history.
    The page `carries` some fields to and from the other pages that carry them. `sources` are the
    fields that name collections.
    """

    name: str
    view: type[V]
    resets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    passing: Sequence[str] = ()
    carries: Sequence[str] = ()
    sources: Sequence[str] = ("collection",)

    def id(self, name: str) -> str:
        return f"{self.name}-{name}"

    def bind(self, view: V, name: str) -> dict[str, Any]:
        """Return the id and value that make a component the control of a field."""
        value = getattr(view, name)
        return {"id": self.id(name), self._prop(name): "" if value is None else value}

    def hidden(self, view: V, *names: str) -> html.Div:
        """Hold the fields that clicks and drags set."""
        return html.Div([html.Data(**self.bind(view, name)) for name in names], hidden=True)

    def output(self, name: str) -> Output:
        """Let a callback set a field."""
        return Output(self.id(name), self._prop(name), allow_duplicate=True)

    def callback(
        self,
        app: Dash,
        *outputs: Output,
        on: Sequence[str] = (),
        reads: Sequence[str] = (),
        extra: Sequence[Input | State] = (),
        after: Sequence[str] = (),
        failed: Callable[[str], list[Any]] | None = None,
        **options: Any,
    ) -> Callable[[Callback], Callback]:
        """Call `function(view, *extra)` whenever a field in `on`, or an Input in `extra`, changes.

        The view is validated, and holds the fields in `on` and `reads`; the rest are defaults.
        A VarstarError is shown in every figure among the outputs and in the first `children`.
        Outputs `hidden` and `disabled` become true. `failed(sentence)` can give other outputs.
        A callback that comes `after` a `gate` waits until what holds that gate is on the screen.
        One with any field `on` also runs again when a collection that it reads changes.
        """
        controls = {name: State(self.id(name), self._prop(name)) for name in reads}
        sources = [name for name in self.sources if name in (*on, *reads)]
        gates = [f"{self.id(gate)}-gate" for gate in after]
        inputs = {
            "values": controls | {name: Input(self.id(name), self._prop(name)) for name in on},
            "rest": list(extra),
            "cues": [Input(id, "data") for id in ([*gates, REFRESH] if on and sources else gates)],
            "webgl": State("webgl", "data"),
            "held": State(EDITIONS, "data"),
        }

        def register(function: Callback) -> Callback:
            @app.callback(output=list(outputs), inputs=inputs, **options)
            def respond(
                values: Any, rest: list[Any], cues: Any, webgl: bool, held: Any
            ) -> list[Any]:
                try:
                    answer = function(from_values(self.view, values), *rest)
                    answers = [answer] if len(outputs) == 1 else list(answer)
                except VarstarError as error:
                    answers = failed(str(error)) if failed else self._explained(outputs, str(error))
                if is_outdated(held, [values[name] for name in sources]):
                    if on:
                        return [no_update] * len(outputs)
                    answers = failed(_OUTDATED) if failed else self._explained(outputs, _OUTDATED)
                for index, output in enumerate(outputs):
                    if output.component_property == "figure" and not webgl:
                        answers[index] = without_webgl(answers[index])
                return answers

            return function

        return register

    def gate(self, name: str) -> dcc.Store:
        """Return what a layout needs for callbacks to come after the gate `name`."""
        return dcc.Store(id=self.id(f"{name}-gate"))

    def hold(self, app: Dash, gate: str, awaited: Input) -> None:
        """Keep a gate shut while `awaited` is being computed, and until it has been painted."""
        shut = Output(self.id(f"{gate}-gate"), "data")
        app.clientside_callback(ClientsideFunction("shell", "untilPainted"), shut, awaited)

    def mirror_in_url(self, app: Dash) -> None:
        """Keep the address in step with the controls."""
        app.clientside_callback(
            ClientsideFunction("shell", "mirror"),
            Output(self.id("form"), "data"),  # never changed, but without one it skips page loads
            *(Input(self.id(name), self._prop(name)) for name in defaults(self.view)),
            State(self.id("form"), "data"),
        )

    def description(self) -> dcc.Store:
        """Tell `shell.js` what the fields are."""
        entries = [
            {
                "name": name,
                "id": self.id(name),
                "prop": self._prop(name),
                "usual": "" if default is None else default,
                "resets": self.resets.get(name, ()),
                "passing": name in self.passing,
                "stated": name in STATED,
                "carried": name in self.carries,
                "source": name in self.sources,
            }
            for name, default in defaults(self.view).items()
        ]
        return dcc.Store(id=self.id("form"), data={"page": self.name, "fields": entries})

    def _prop(self, name: str) -> str:
        return "checked" if isinstance(defaults(self.view)[name], bool) else "value"

    @staticmethod
    def _explained(outputs: Sequence[Output], text: str) -> list[Any]:
        props = [output.component_property for output in outputs]
        blanks = {
            "figure": message_figure(text),
            "children": None,
            "hidden": True,
            "disabled": True,
        }
        values: list[Any] = [blanks.get(prop, no_update) for prop in props]
        if "children" in props:
            values[props.index("children")] = sentence(
                text, "note" if text == COMPUTING else "problem"
            )
        elif "figure" not in props:
            alert(text)
        return values


def alert(text: str) -> None:
    """Show a sentence above the page, from inside a callback."""
    set_props("alert", {"children": text, "hide": False})
