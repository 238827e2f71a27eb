"""The one exception that users are meant to read."""


class VarstarError(ValueError):
    """A request or an input that cannot be served.

    The message is a full sentence naming the cause and the cure. Commands print it without a
    traceback and pages show it in place of a plot.
    """
