"""The report, and the page of one series."""

from functools import cache
from pathlib import PurePath

import jinja2

from truecast.charts.picture import TEMPLATES
from truecast.core.fallbacks import FALLBACK
from truecast.core.files import replacing
from truecast.core.wording import amount, counted, number, percent
from truecast.report import attention, decisions, gallery, wording
from truecast.report.scores import Scores
from truecast.report.series_details import SeriesDetails
from truecast.warehouse.folder import Warehouse
from truecast.warehouse.results import Results

_MOST_CONTESTS = 60  # the overall rows come first
_ALERTS = """
    select * replace (examples::json::map(varchar, varchar)[] as examples)
    from alerts qualify row_number() over (partition by fingerprint order by recorded_at desc) = 1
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


def report(results: Results) -> str:
    concerns = list(attention.of_latest_run(results))
    if results.run is None:
        return _page("stopped.html", results, concerns=concerns, alerts=results.rows(_ALERTS))
    scores = Scores.of(results)
    return _page(
        "report.html",
        results,
        concerns=attention.ranked([*concerns, *attention.of_forecast(results, scores)]),
        alerts=results.rows(_ALERTS),
        scores=scores,
        cards=gallery.cards(results, results.run),
        span=results.first(_SPAN),
        costs=results.first(_SAVING),
        verdicts=decisions.verdicts(results),
        contests=results.rows("from head_to_head limit ?", _MOST_CONTESTS),
        decided=decisions.Decisions.of(results),
    )


def publish_report(warehouse: Warehouse) -> None:
    warehouse.report.unlink(missing_ok=True)  # if this fails, no older page may pass for current
    with warehouse.read() as connection, replacing(warehouse.report) as draft:
        draft.write_text(report(Results(connection)), encoding="utf-8")


def series_page(details: SeriesDetails) -> str:
    return _page("series.html", details.results, details=details)


def _page(template: str, results: Results, **context: object) -> str:
    run, period = results.run, wording.Period.of(results.frequency)
    # A report is passed around, so it leaves out the folders on its author's machine.
    source = run and PurePath(run.source).name
    page = _templates().get_template(template)
    return page.render(run=run, source=source, period=period, **context)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.ChoiceLoader(list(map(jinja2.PackageLoader, (__package__, "truecast.charts"))))
    environment = TEMPLATES.overlay(loader=loader)
    filters = number, percent, amount, wording.tier_name, counted
    environment.filters |= {function.__name__: function for function in filters}
    environment.globals["fallback"] = FALLBACK
    return environment
