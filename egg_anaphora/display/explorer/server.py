"""The page. Its address holds all that it shows, and the server only ever reads the run."""

import logging
import re
import socket
import threading
from collections.abc import Callable
from urllib.parse import urlencode

import flask
import jinja2
from werkzeug.serving import BaseWSGIServer, make_server

from ...errors import InputError
from ...runs.storage.folder import RunFolder
from ...sentences.grammar.rendering import KINDS
from ...sentences.measures.anaphora import PAPER_NAMES
from ...sentences.measures.wording import as_sentence, link_in_words, listed, spelt
from ...sentences.printing import result_tables
from ...sentences.views.glossing import SentenceCheckpoint
from ...sentences.views.talk import HEARD, talk_view
from ...sentences.views.wordlist import lexicon_view
from ...stories.views.drafts import typed_as
from ...stories.views.retelling import people_view
from ...stories.views.telling import StoryCheckpoint, story_view
from ...stories.worlds.chains import BIASES, ROLES
from .timeline import Query, Timeline

# What a view shows beyond its checkpoint's own properties.
VIEWS: dict[str, Callable[..., dict[str, object]]] = {
    "talk": talk_view,
    "lexicon": lexicon_view,
    "story": story_view,
    "people": people_view,
}
AT_ONCE = {"talk", "story", "people"}  # these are of use before the checkpoint has been measured
POLICY = "default-src 'self'; style-src-attr 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


def open_timeline(folder: RunFolder) -> Timeline:
    return Timeline(folder, StoryCheckpoint if folder.tells_mentions else SentenceCheckpoint)


def server_for(timeline: Timeline, listener: socket.socket) -> BaseWSGIServer:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)  # or each key press gets a line
    host, port = listener.getsockname()
    return make_server(host, port, create_app(timeline), threaded=True, fd=listener.fileno())


def create_app(timeline: Timeline) -> flask.Flask:
    app, turn = flask.Flask(__name__), threading.Lock()  # agents do one thing at a time
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]  # no site can pose as this one
    app.jinja_options = dict(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    helpers = as_sentence, link_in_words, link_to, listed, result_tables, role_name, spelt
    app.jinja_env.globals.update({helper.__name__: helper for helper in helpers})
    app.jinja_env.globals.update(
        timeline=timeline,
        settings=timeline.last.run.plan.settings,
        roles=timeline.last.run.roles,
        typed_as=typed_as,
        zip=zip,
        BIASES=BIASES,
        ROLES=ROLES,
        HEARD=HEARD,
        GRAMMAR_KINDS=KINDS,
        PAPER_NAMES=PAPER_NAMES,
    )

    @app.get("/")
    def page() -> tuple[str, int, dict[str, str]]:
        with turn:
            try:
                html, status = _page(timeline, flask.request.args), 200
            except (InputError, OSError) as error:
                html, status = flask.render_template("page.html.jinja", failure=str(error)), 400
        return html, status, {"Content-Security-Policy": POLICY, "Cache-Control": "no-store"}

    return app


def _page(timeline: Timeline, query: Query) -> str:
    """It comes at once, without what is not yet worked out, unless the header Wait is set."""
    views = timeline.last.views
    if (view := query.get("view", next(iter(views)))) not in views:
        raise InputError(f"there is no view “{view}”, only {', '.join(views)}")
    checkpoint, needs = timeline.at(query.get("epoch")), ["answer", "example", views[view]]
    if "Wait" in flask.request.headers:
        for part in needs:
            getattr(checkpoint, part)
    is_pending = not all(map(checkpoint.knows, needs))
    common = dict(view=view, checkpoint=checkpoint, is_pending=is_pending)
    if is_pending and view not in AT_ONCE:
        return flask.render_template("page.html.jinja", **common)
    shown = VIEWS[view](checkpoint, query, timeline.opening) if view in VIEWS else {}
    return flask.render_template(f"{view}.html.jinja", **common, **shown)


def link_to(changes: Query, keep_edits: bool = False) -> str:
    """This address with some changes. The listener goes back to the sender's signal and context."""
    query = flask.request.args.to_dict()
    if not keep_edits:
        query = {k: v for k, v in query.items() if k != "signal" and not k.startswith(HEARD)}
    return "?" + urlencode({**query, **changes})


def role_name(role: str) -> str:
    """Such as "subject 2", for subj2."""
    return re.sub(r"(?<=\D)(?=\d+$)", " ", re.sub(r"^(subj|obj)(?=\d*$)", r"\1ect", role))
