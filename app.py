"""The WSGI entry, for a server of your own: `gunicorn --threads 64 app:server`."""

from varstar_dash.web.app.server import create_server

server = create_server()
