"""What a request that is turned away gets: a small page for a person, a sentence for a script."""

from flask import Response, render_template_string, request

# Self-contained, because the style sheet is behind the token too.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>varstar-dash</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
  main { max-width: 28rem; margin: 22vh auto 0; padding: 0 1rem; }
  h1 { font-size: 1.4rem; margin: 0; }
  form { display: flex; gap: .6rem; align-items: center; }
  input, button { font: inherit; padding: .4rem .8rem; border-radius: 6px; }
  input { flex: 1; min-width: 0; border: 1px solid GrayText; }
  button { border: 0; background: #1864ab; color: white; cursor: pointer; }
</style>
<main>
  <h1>varstar-dash</h1>
  <p role="alert">{{ message }}</p>
  {% if action %}
  <form method="post" action="{{ action }}">
    <label for="token">Token</label>
    <input id="token" name="token" type="password" autocomplete="current-password"
           autofocus required>
    <button>Open</button>
  </form>
  {% endif %}
</main>
</html>
"""


def refuse(status: int, message: str, *, form_action: str | None = None) -> Response:
    if "text/html" not in request.headers.get("Accept", ""):
        return Response(message, status, mimetype="text/plain")
    return Response(render_template_string(_PAGE, message=message, action=form_action), status)


def sign_in_page(address: str, *, wrong: bool) -> Response:
    """Ask for the token, and then go on to `address`."""
    lead = "That is not this server's token." if wrong else "This server needs its token."
    cure = "It is in the address printed when the server started; ask whoever runs it."
    response = refuse(401, f"{lead} {cure}", form_action=address)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response
