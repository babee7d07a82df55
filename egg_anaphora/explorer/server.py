"""The page. Its address holds all that it shows, and the server only ever reads the run."""

import logging
import socket
import threading
from urllib.parse import urlencode

import flask
import jinja2
from werkzeug.serving import BaseWSGIServer, make_server

from ..analysis.grammar import render
from ..analysis.printing import result_tables
from ..errors import InputError
from ..measures.anaphora import PAPER_NAMES
from ..storage.folder import RunFolder
from .talk import HEARD, exchange
from .timeline import Timeline
from .wordlist import word_tables

VIEWS = {"talk": "grammar", "lexicon": "grammar", "verdicts": "verdicts"}  # with what each needs
POLICY = "default-src 'self'; style-src-attr 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


def server_for(folder: RunFolder, listener: socket.socket) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or each key press gets a line
    host, port = listener.getsockname()
    return make_server(host, port, create_app(folder), threaded=True, fd=listener.fileno())


def create_app(folder: RunFolder) -> flask.Flask:
    checkpoints, turn = Timeline(folder), threading.Lock()  # agents do one thing at a time
    app = flask.Flask(__name__)
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]  # no site can pose as this one
    app.jinja_options = dict(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    app.jinja_env.globals.update(
        views=VIEWS,
        checkpoints=checkpoints,
        settings=checkpoints.plan.settings.values() | {"game": checkpoints.plan.settings.game},
        roles=checkpoints.plan.dataset.roles,
        link_to=_link_to,
        render=render,
        result_tables=result_tables,
        word_tables=word_tables,
        zip=zip,
        HEARD=HEARD,
        PAPER_NAMES=PAPER_NAMES,
    )

    @app.get("/")
    def page() -> tuple[str, int, dict[str, str]]:
        """It comes at once, without what is not yet worked out, unless the header Wait is set."""
        query, status = flask.request.args, 200
        with turn:
            try:
                if (view := query.get("view", "talk")) not in VIEWS:
                    raise InputError(f"there is no view “{view}”, only {', '.join(VIEWS)}")
                checkpoint = checkpoints.at(query.get("epoch"))
                if "Wait" in flask.request.headers:
                    getattr(checkpoint, VIEWS[view])
                shown = exchange(checkpoint, query) if view == "talk" else {}
                shown |= dict(view=view, checkpoint=checkpoint)
                html = flask.render_template(f"{view}.html.jinja", **shown)
            except (InputError, OSError) as error:
                html, status = flask.render_template("page.html.jinja", failure=str(error)), 400
        return html, status, {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}

    return app


def _link_to(changes: dict[str, str], afresh: bool = False) -> dict[str, str | None]:
    """A link's attributes. Afresh, the listener goes back to the sender's signal and context.

    The script applies the changes to the newest address, which may be ahead of the page.
    """
    kept = flask.request.args.items()
    query = {k: v for k, v in kept if not (afresh and (k == "signal" or k.startswith(HEARD)))}
    return {
        "href": "?" + urlencode(query | changes),
        "data-changes": urlencode(changes),
        "data-afresh": "" if afresh else None,
    }
