"""The report, the page of one series, and that of a search."""

import json
from functools import cache
from pathlib import PurePath

import jinja2

from truecast.charts.picture import TEMPLATES
from truecast.core import progress
from truecast.core.fallbacks import FALLBACK
from truecast.core.files import replacing
from truecast.core.urls import is_url
from truecast.core.wording import amount, counted, number, percent
from truecast.report import attention, decisions, gallery, wording
from truecast.report.directory import directory
from truecast.report.scores import Scores
from truecast.report.series_details import SeriesDetails
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results

MOST_BYTES = 9_900_000
_DIRECTORY = '<script type="application/json" id="directory">'
_MOST_CONTESTS = 60  # the overall rows come first
# An alert is over once a later run has succeeded without it.
_ALERTS = """
    select * replace (examples::json::map(varchar, varchar)[] as examples),
        raised_at < (select max(started_at) from runs where status = 'succeeded') as is_over
    from alerts anti join (from runs where status = 'replayed') using (run_id)
    qualify row_number() over (partition by fingerprint order by recorded_at desc) = 1
    order by raised_at desc, name limit 30
"""
_SPAN = """
    select min(ds) as first, max(ds) as last
    from forecasts where cutoff = (select max(cutoff) from forecasts)
"""
_SAVING = """
    select saving from costs join candidates using (model, interval_method)
    where candidates.is_published and tier = 'all'
"""


def report(results: Results, served: bool = False) -> str:
    concerns = [*attention.of_series(results), *attention.of_alerts(results)]
    if results.run is None:
        return _page("stopped.html", results, concerns=concerns, alerts=results.rows(_ALERTS))
    scores = Scores.of(results)
    with progress.part(0.1, 0.5):
        cards = gallery.cards(results, results.run, [c.series for c in concerns if c.series])
    page = _page(
        "report.html",
        results,
        served=served,
        concerns=attention.ranked([*concerns, *attention.of_forecast(results, scores)]),
        alerts=results.rows(_ALERTS),
        scores=scores,
        cards=cards,
        span=results.first(_SPAN),
        costs=results.first(_SAVING),
        verdicts=decisions.verdicts(results),
        contests=results.rows("from head_to_head limit ?", _MOST_CONTESTS),
        decided=decisions.Decisions.of(results),
    )
    progress.report(0.6)
    return _with_directory(page, results, cards, 0 if served else MOST_BYTES - len(page.encode()))


def search_page(results: Results, text: str) -> str:
    cards = gallery.search(results, results.run, text) if results.run else []
    page = _page("search.html", results, served=True, cards=cards, text=text)
    return _with_directory(page, results, cards, 0) if results.run else page


def _with_directory(page: str, results: Results, cards: list[gallery.Card], room: int) -> str:
    drawn = [card.series.unique_id for card in cards]
    return page.replace(_DIRECTORY, _DIRECTORY + directory(results, drawn, room), 1)


def publish_report(warehouse: Warehouse) -> None:
    warehouse.report.unlink(missing_ok=True)  # if this fails, no older page may pass for current
    with warehouse.read() as connection, replacing(warehouse.report) as draft:
        draft.write_text(report(Results(connection)), encoding="utf-8")


def series_page(details: SeriesDetails, served: bool = False) -> str:
    return _page("series.html", details.results, served=served, details=details)


def _page(template: str, results: Results, **context: object) -> str:
    run, period = results.run, wording.Period.of(results.frequency)
    # A report is passed around, so it leaves out the folders on its author's machine.
    source = (
        run and PurePath(run.source.partition("?")[0] if is_url(run.source) else run.source).name
    )
    as_of = run and json.loads(run.settings).get("as_of")
    page = _templates().get_template(template)
    return page.render(
        run=run,
        source=source,
        as_of=as_of,
        period=period,
        failure=attention.failure(results),
        **context,
    )


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.ChoiceLoader(list(map(jinja2.PackageLoader, (__package__, "truecast.charts"))))
    environment = TEMPLATES.overlay(loader=loader)
    filters = number, percent, amount, wording.tier_name, counted
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals |= {"fallback": FALLBACK, "served": False, "most_found": gallery.MOST_FOUND}
    return environment
