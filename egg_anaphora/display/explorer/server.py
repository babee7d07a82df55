"""The page. Its address holds all that it shows, and the server only ever reads the run."""

import logging
import socket
import sys
from pathlib import Path
from urllib.parse import urlencode

import flask
import jinja2
from werkzeug.serving import BaseWSGIServer, make_server

from ...errors import InputError
from ..printing import result_tables
from ..wording import listed, spelt
from .timeline import Query, Timeline

TEMPLATES = Path(__file__).parent / "templates"
POLICY = "default-src 'self'; style-src-attr 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


def server_for(timeline: Timeline, listener: socket.socket) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or each key press gets a line
    sys.setswitchinterval(1e-4)  # or a page waits 5 ms a tensor while a checkpoint is tested
    host, port = listener.getsockname()
    return make_server(host, port, create_app(timeline), threaded=True, fd=listener.fileno())


def create_app(timeline: Timeline) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]  # no site can pose as this one
    app.jinja_options = dict(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    last = timeline.last
    app.jinja_loader = jinja2.FileSystemLoader([TEMPLATES, last.template_folder])

    def link_to(changes: Query, keep_edits: bool = False) -> str:
        """This address with some changes."""
        dropped = () if keep_edits else last.edits
        query = {
            key: text for key, text in flask.request.args.items() if not key.startswith(dropped)
        }
        return "?" + urlencode({**query, **changes})

    helpers = link_to, listed, result_tables, spelt, zip
    app.jinja_env.globals.update({helper.__name__: helper for helper in helpers})
    app.jinja_env.globals.update(last.template_helpers, timeline=timeline, roles=last.run.roles)
    app.jinja_env.globals.update(settings=last.run.plan.settings)

    @app.get("/views.css")
    def style() -> flask.Response:
        return flask.send_from_directory(last.template_folder, "views.css")

    @app.get("/")
    def page() -> tuple[str, int, dict[str, str]]:
        try:
            html, status = _page(timeline, flask.request.args), 200
        except (InputError, OSError) as error:
            html, status = flask.render_template("page.html.jinja", failure=str(error)), 400
        return html, status, {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}

    return app


def _page(timeline: Timeline, query: Query) -> str:
    """It comes at once, without what is not yet worked out, unless the header Wait is set."""
    names = list(timeline.last.views)
    if (name := query.get("view", names[0])) not in names:
        raise InputError(f"there is no view “{name}”, only {', '.join(names)}")
    checkpoint = timeline.at(query.get("epoch"))
    if "Wait" in flask.request.headers:
        timeline.prepare(checkpoint, name)
    view = checkpoint.views[name]
    is_pending = not checkpoint.knows("summary", "example", view.needs)
    common = dict(view=name, checkpoint=checkpoint, is_pending=is_pending)
    if is_pending and not view.opens_at_once:
        return flask.render_template("page.html.jinja", **common)
    variables = view.variables(query, timeline.opening)
    return flask.render_template(f"{name}.html.jinja", **common, **variables)
