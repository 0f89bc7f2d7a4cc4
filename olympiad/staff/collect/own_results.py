"""The page of their own results that each person is handed back, in every language."""

from collections.abc import Collection, Iterator
from pathlib import Path

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.standings import table_as_it_counts
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.round_log import last_clock
from olympiad.marshal.marking.model.own_results import RoundResults
from olympiad.marshal.marking.model.replies import Line
from olympiad.marshal.web.model.phrasebook import ENGLISH, OWN_NAME, Phrasebook, Texts
from olympiad.staff.collect.manifest import JOURNAL, Manifest
from olympiad.staff.collect.templates import templates


class OwnPages:
    """The results of some rounds, as the journal of one collection has them."""

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        rounds: Collection[str | None],
        phrasebook: Phrasebook,
    ) -> None:
        entries = journal.examine((folder / JOURNAL).read_bytes()).entries
        book, clock = Gradebook(entries), last_clock(entries)
        tables = {
            each.name: table_as_it_counts(book, each, clock.started_rounds, clock.disqualified)
            for each in clock.started_rounds
            if each.name in rounds and book.ranked_tasks(each.name)
        }
        self.unfinished = [
            name
            for name, table in tables.items()
            if not book.rounds[name].practice
            and not all(mark.is_settled for row in table.rows for mark in row.marks)
        ]
        """The rounds in which something was still to be graded or marked."""
        self._rounds = [RoundResults(book, *each, has_points=True) for each in tables.items()]
        self._manifest, self._languages = manifest, [phrasebook[it] for it in phrasebook.codes]
        self._page = templates(manifest.timezone).get_template("own_results.html")

    def of(self, home: str, name: str) -> Iterator[tuple[str, str]]:
        """Each page's file name and text. Someone who had no graded task has none."""
        rounds = [own for each in self._rounds if (own := each.of(home))["tasks"]]
        files = {it.code: f"results.{it.code}.html" for it in self._languages}
        files[ENGLISH] = "results.html"
        links = {it.words[OWN_NAME]: files[it.code] for it in self._languages}
        for language in self._languages if rounds else ():

            def said(line: Line, words: Texts = language.words) -> str:
                return " · ".join(words[it["word"]].format_map(it["values"]) for it in line)

            text = self._page.render(
                manifest=self._manifest,
                name=name,
                rounds=rounds,
                language=language.code,
                direction=language.direction,
                links=links,
                words=language.words,
                said=said,
            )
            yield files[language.code], text
