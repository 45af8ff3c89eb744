"""The widget at the top of the job screen, which shows the verdict."""

import time

from textual.geometry import Size
from textual.strip import Strip

from logtui.jobs.provisional import ProvisionalCause
from logtui.model import Job
from logtui.reports import verdict
from logtui.reports.cause_history import History
from logtui.reports.document import VerdictDocument
from logtui.ui.job.verdict_wording import MAX_LINES, VerdictWording, provisional_card, room_for_verdict
from logtui.ui.keys import Keymap
from logtui.ui.strips import to_strip
from logtui.ui.widgets.card import CardView
from logtui.ui.widgets.card_layout import Card


class VerdictCard(CardView):
    """The card of one job. It is as brief as the screen demands, and grows into rows that the panes leave empty."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__(keymap.key("verdict"))
        self._keymap = keymap
        self._drawn_for: object = None
        self._forms: dict[int, list[Strip]] = {}
        """The card's rows, by how many spare rows it may take."""

    @property
    def brief_height(self) -> int:
        """How many rows the card takes if there are none to spare."""
        return len(self._forms[0])

    def draw_while_reading(self, job: Job, provisional: ProvisionalCause | None, screen: Size) -> None:
        """Show what the ends of the logs suggest, if anything, until there is a verdict."""
        inputs = provisional, self.palette, screen
        if inputs != self._drawn_for:
            waiting = Card("Reading; the verdict comes when the end is reached", self.palette["muted"])
            card = provisional_card(job, provisional, self.palette) if provisional else waiting
            lines = card.framed(room_for_verdict(*screen, 0), self.palette, more_key="")
            self._drawn_for, self._forms = inputs, {0: list(map(to_strip, lines))}
            self.show_and_fit(self._forms[0])

    def draw(self, job: Job, history: History, screen: Size, spare_rows: int) -> None:
        """Show the verdict, in up to `spare_rows` more rows than it takes in brief."""
        document, phase = VerdictDocument(job, history), verdict.present(job, time.time())
        inputs = job, self.palette, screen, phase, document.remarks()
        if inputs != self._drawn_for:
            self._drawn_for, self._forms = inputs, {}
        spare_rows = max(0, min(spare_rows, MAX_LINES))
        for spare in {0, spare_rows} - self._forms.keys():
            room = room_for_verdict(*screen, spare)
            wording = VerdictWording(job, document, self.palette, self._keymap, room)
            self._forms[spare] = list(map(to_strip, wording.card(phase).framed(room, self.palette, self.more_key)))
        self.show_and_fit(self._forms[spare_rows])
