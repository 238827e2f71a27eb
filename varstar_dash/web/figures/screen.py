"""What the browser says of a plot that it asks to save."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from varstar_dash.web.figures.base import Figure

AxisName = Annotated[str, Field(pattern=r"^[xy]axis\d*$")]


class Screen(BaseModel):
    """`hidden` names the traces switched off in the legend. `figure` is the plot as it is drawn,
    unless the server draws it again."""

    model_config = ConfigDict(allow_inf_nan=False)

    graph: str = ""
    ranges: dict[AxisName, tuple[float, float]] = {}
    hidden: list[str] = []
    figure: dict[str, Any] | None = None

    def framed(self, figure: Figure) -> Figure:
        """Return `figure` with the screen's zoom, and without what the user has switched off."""
        layout = figure["layout"]
        axes = {name: layout.get(name, {}) | {"range": ends} for name, ends in self.ranges.items()}
        traces = [
            trace | {"visible": False} if trace.get("name") in self.hidden else trace
            for trace in figure["data"]
        ]
        return {"data": traces, "layout": layout | axes}
