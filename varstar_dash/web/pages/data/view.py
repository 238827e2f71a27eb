"""What the Data page shows. These fields are also the keys of its URL."""

from dataclasses import dataclass

from varstar_dash.web.form import Form
from varstar_dash.web.views import Name


@dataclass(frozen=True)
class View:
    collection: Name = ""
    find: Name = ""


FORM = Form(
    "data", View, resets={"collection": ("find",)}, passing=("find",), carries=("collection",)
)
