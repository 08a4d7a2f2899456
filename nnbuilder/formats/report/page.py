"""The report's sections, and the file that holds them."""

from collections import deque
from collections.abc import Iterator
from string import Template

import numpy as np

from nnbuilder.data.options import AUTOMATIC
from nnbuilder.data.samples.catalog import SAMPLES
from nnbuilder.engine.threads import threads_for
from nnbuilder.errors import Progress, no_progress
from nnbuilder.files import PathLike, writing
from nnbuilder.formats.replacing import check_not_source
from nnbuilder.formats.report.command import command_for
from nnbuilder.formats.report.drawings import diagram, figure
from nnbuilder.formats.report.markup import Markup, table, tag, template
from nnbuilder.formats.report.runnable import scripts_for
from nnbuilder.model.metrics import ClassMetrics, ValueMetrics
from nnbuilder.model.names import counted, listed, shape_text
from nnbuilder.model.outputs import Classes
from nnbuilder.project.document import Project
from nnbuilder.results import graphs
from nnbuilder.results.case import Case
from nnbuilder.results.columns import response_to
from nnbuilder.results.findings import Findings, findings_of
from nnbuilder.results.runs import conclusion_of, headers_of

MOST_RUNNABLE = 1_000_000
"""Parameters. More would make a file too large to send."""
MOST_BARS, MOST_RESPONSES, MOST_IN_MATRIX, MOST_NAMED, MOST_TARGETS = 12, 5, 15, 40, 4


def write_report(
    path: PathLike,
    subject: Project | Case,
    command: str | None = None,
    with_rows: bool = False,
    progress: Progress = no_progress,
) -> None:
    """A user's own table shows as dots only `with_rows`. With no `command`, a project gets the nearest one."""
    project = subject if isinstance(subject, Project) else None
    case = Case.of(subject) if isinstance(subject, Project) else subject
    check_not_source(path, case.data)
    with threads_for(case.model.parameters):
        (found,) = deque(findings_of(case, project, progress), maxlen=1)
        page = _page(found, command, with_rows, progress)
    with writing(path) as file:
        file.write(page.encode(errors="replace"))


def _page(found: Findings, command: str | None, with_rows: bool, progress: Progress) -> str:
    case, project, data, model = found.case, found.project, found.case.data, found.case.model
    with_rows = with_rows or (data.origin is None and (data.painted or data.recipe is not None or data.name in SAMPLES))
    is_runnable = model.parameters <= MOST_RUNNABLE
    sections = {
        "Try it": _form(is_runnable),
        "Where it goes wrong": _mistakes(found, with_rows),
        "What drives it": _columns(found, progress),
        "The network": _network(found),
        "The data": _data(found),
        "To repeat it": _repeat(*(command_for(project) if project and command is None else (command or "", ""))),
    }
    title = f"{data.name}: predicting {', '.join(data.targets)}"
    body = [tag("section", tag("h2", name), parts) for name, each in sections.items() if (parts := list(each))]
    return Template(template("page.html")).substitute(
        title=tag("title", title),
        style=template("style.css"),
        body=tag("main", _verdict(found, f"{title} from {counted(len(model.columns), 'column')}"), body),
        scripts=scripts_for(case, list(found.importance or model.columns), with_rows) if is_runnable else "",
    )


def _verdict(found: Findings, title: str) -> Markup:
    verdict = found.verdict
    words = tag("div", tag("h1", verdict.headline), tag("p", verdict.detail, css="muted"), tag("p", verdict.comparison))
    scores = figure(graphs.scores_graph(verdict, bool(found.case.model.classes)))
    return tag("header", tag("p", title, css="subject"), tag("div", words, scores, css="pair"))


def _form(is_runnable: bool) -> Iterator[Markup]:
    if is_runnable:
        yield template("form.html")
    else:
        yield tag("p", f"A network of over {MOST_RUNNABLE:,} parameters is too large to put in this page.")


def _mistakes(found: Findings, with_rows: bool) -> Iterator[Markup]:
    case, metrics, ranking = found.case, found.metrics, found.ranking
    yield tag("p", f"On {counted(len(case.rows), f'{case.whose} row')}.", css="muted")
    if not isinstance(metrics, ClassMetrics):
        for each in metrics[:MOST_TARGETS]:
            yield from _misses(case, each, with_rows)
    elif ranking and isinstance(case.output, Classes):
        threshold, (recall, precision) = case.output.threshold, ranking.sentences(case.output.threshold)
        rule = (
            f"It says {ranking.classes[1]} where the probability is above {threshold:g}. {''.join(case.score.others)}"
        )
        beside = tag(
            "div", tag("p", tag("strong", recall), f" {precision}"), _matrix(metrics), tag("p", rule, css="muted")
        )
        rows, *curves = (figure(draw(ranking, threshold)) for draw in graphs.OF_TWO_CLASSES.values())
        yield tag("div", rows, beside, css="pair")
        yield tag("div", curves, css="three")
    else:
        yield from (tag("p", metrics.commonest_mistake), _matrix(metrics))


def _misses(case: Case, metrics: ValueMetrics, with_rows: bool) -> Iterator[Markup]:
    yield tag("p", metrics.typical_miss)
    of_rows = [graphs.agreement_graph(metrics), graphs.time_graph(case, metrics)] if with_rows else []
    shown = graphs.misses_graph(metrics), *(of_rows or [graphs.bands_graph(metrics)])
    yield tag("div", map(figure, filter(None, shown)), css="pair")
    if not with_rows:
        yield tag("p", "Plots of single rows are left out, as this report holds none of the table's rows.", css="muted")


def _matrix(metrics: ClassMetrics) -> Markup:
    """Of many classes, only each one's figures."""
    names = metrics.classes if len(metrics.classes) <= MOST_IN_MATRIX else ()
    rows = [
        [
            f"is {name}",
            *(f"{count:,}" for count in counts[: len(names)]),
            *("–" if np.isnan(share) else f"{share:.0%}" for share in shares),
        ]
        for name, counts, *shares in zip(
            metrics.classes, metrics.confusion, metrics.precision, metrics.recall, strict=True
        )
    ]
    return table(["", *(f"said {name}" for name in names), "Precision", "Recall"], rows, range(1, len(names) + 3))


def _columns(found: Findings, progress: Progress) -> Iterator[Markup]:
    rises, case = found.importance or {}, found.case
    idle = f" These add almost nothing: {listed(found.idle, MOST_NAMED)}." * bool(found.idle)
    bars = graphs.importance_graph(dict(list(rises.items())[:MOST_BARS]))
    figures = [figure(bars, f"Measured on the {case.for_choosing.whose} rows.{idle}")]
    for name in [name for name in rises if name not in found.idle][:MOST_RESPONSES]:
        response = response_to(case, name, progress)
        figures.append(figure(graphs.response_graph(case, response, response.liveliest)))
    note = "Each response is the mean answer when every row is given that value. It shows what the network does, "
    yield tag("p", note + "which is not proof of a cause.", css="muted")
    yield tag("div", figures, css="pair")


def _network(found: Findings) -> Iterator[Markup]:
    model, runs = found.case.model, found.runs or ()
    colours = "Blue weights are positive and orange ones negative."
    several = "A category has an input for each value, and a number that is cut into pieces has one for each piece. "
    several *= len(model.inputs) > len(model.columns)
    yield tag("p", f"{shape_text(model)}, with {counted(model.parameters, 'parameter')}. {several}{colours}")
    yield diagram(model)
    if len(runs) > 1:
        yield tag("h3", "Other runs")
        rows = [(*runs[0].cells[:-1], "this one"), *(run.cells for run in runs[1:])]
        yield table(headers_of(runs), rows, (2, 3, 4))
        yield tag("p", conclusion_of(runs, "this one"))
    if found.project and len(runs[0].losses) > 1 and (curves := graphs.curves_graph(runs)):
        best = found.project.history.best_epoch
        note = "" if best is None else f"This network has the weights of epoch {best:,}, which did best in validation."
        yield tag("div", figure(curves, note), css="pair")


def _data(found: Findings) -> Iterator[Markup]:
    data, model, split = found.case.data, found.case.model, found.case.split
    unused = [
        f"{name} ({data.ignored.get(name, 'not an input')})"
        for name in data.table.names
        if name not in (*model.kinds, *data.targets)
    ]
    lacking = f", of which {count:,} have no target" if (count := np.count_nonzero(~data.has_target)) else ""
    options = data.origin.options if data.origin else AUTOMATIC
    codes = [*options.missing, *(f"{code} in {name}" for name, each in options.missing_in.items() for code in each)]
    validating = f" {len(split.validation):,} of them are the validation rows, by which choices are made."
    training = f"{counted(len(split.training), 'row')} are for training.{validating * found.case.spares_validation}"
    rows = {
        "Table": f"{data.name}, {counted(len(data.table), 'row')}{lacking}",
        "Read as missing": listed(codes, MOST_NAMED),
        "Target": listed(data.targets, MOST_NAMED) + f" ({listed(model.classes, MOST_NAMED)})" * bool(model.classes),
        "Inputs": listed(model.columns, MOST_NAMED),
        "Left out": listed(unused, MOST_NAMED) if found.project else "",
        "Split": f"{training} {split.sentence}" if found.project else "",
    }
    yield table((), [row for row in rows.items() if row[1]])


def _repeat(command: str, caveat: str) -> Iterator[Markup]:
    if command:
        yield tag("pre", command)
        yield tag("p", caveat, css="muted")
