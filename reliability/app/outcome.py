"""Step 4: run the call, and give its document, its files and the lines that repeat it."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import reliability
from reliability.app.questions import Request
from reliability.app.reading import Reading
from reliability.app.site import Site, Tab
from reliability.document import PAPER, Document, Figure, Result
from reliability.document.paper import Part, paper
from reliability.document.saving import chosen_plot
from reliability.messages import Voice
from reliability.options.calls import CALLS

_MOST_ROWS = 500
_SCREEN_DPI = 160
_LONGEST_LINE = 88


@dataclass(frozen=True, eq=False)
class Outcome:
    result: Result
    naming: dict[str, Any]
    document: Document
    parts: list[Part]
    spss: str
    command: str
    python: str
    token: str = field(default_factory=lambda: secrets.token_hex(8))

    def kind_of(self, picture: Any) -> str:
        figures = (block for block in self.document.every(Figure) if block.where & PAPER)
        return next(figure.kind for figure in figures if figure.plot is picture.plot)

    @property
    def other_figures(self) -> list[Figure]:
        return [figure for figure in self.document.every(Figure) if not figure.where & PAPER]

    def picture(self, site: Site, kind: str) -> bytes:
        plot = chosen_plot(self.document, kind)
        with site.drawing:
            from reliability.document.figures.canvas import image

            return image(plot, "png", _SCREEN_DPI)

    def file(self, site: Site, extension: str, kind: str | None, full: bool) -> bytes:
        with site.folder() as folder, site.drawing:
            path = folder / f"result{extension}"
            self.result.save(path, kind, full=full, **self.naming)
            return path.read_bytes()


def run(site: Site, tab: Tab, request: Request, reading: Reading | None = None) -> Outcome:
    call, naming = request.call, request.naming
    arguments = request.arguments | (reading.arguments if reading else {})
    name = "./" * reading.name.startswith("-") + reading.name if reading else None
    tab.report("Analysing")
    has_workers = any(option.name == "workers" for option in CALLS[call])
    workers = {"workers": _reporting(tab)} if has_workers else {}
    result: Any = getattr(reliability, call)(
        *[reading.path] if reading else [], **arguments, **workers
    )
    result = reliability.ManyResult(result) if call == "icc_many" else result
    tab.report("Writing the result")
    document = result.document(**naming)
    return Outcome(
        result,
        naming,
        document,
        paper(document, False, _MOST_ROWS),
        result.spss() if call == "icc_anova" else "",
        site.command_line(call, name, arguments | naming | {"output": "result.docx"}),
        _python(call, name, arguments, naming),
    )


def _reporting(tab: Tab) -> Callable[[Callable[[Any], Any], list[Any]], Iterator[Any]]:
    def each(analyse: Callable[[Any], Any], chunks: list[Any]) -> Iterator[Any]:
        for done, chunk in enumerate(chunks):
            tab.report("Analysing", done / len(chunks) if chunks[1:] else None)
            yield analyse(chunk)

    return each


def _python(call: str, name: str | None, arguments: dict[str, Any], naming: dict[str, str]) -> str:
    lines = ["import reliability as rel", "", _call(f"result = rel.{call}", name, arguments)]
    lines += ["result = rel.ManyResult(result)"] * (call == "icc_many")
    return "\n".join([*lines, "print(result)", _call("result.save", "result.docx", naming)])


def _call(function: str, first: str | None, arguments: dict[str, Any]) -> str:
    voice = Voice()
    items = [voice.argument("", first).removeprefix("=")] if first else []
    items += [voice.argument(name, value) for name, value in arguments.items()]
    if len(line := f"{function}({', '.join(items)})") <= _LONGEST_LINE:
        return line
    return "\n".join([f"{function}(", *(f"    {item}," for item in items), ")"])
