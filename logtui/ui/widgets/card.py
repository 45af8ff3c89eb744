"""The widget that shows a card."""

from textual.message import Message

from logtui.ui.widgets.canvas import Canvas
from logtui.ui.widgets.card_layout import Card, CardRoom


class CardView(Canvas):
    """A card, in as many rows as it needs."""

    class Clicked(Message):
        """The user has clicked on the card."""

    def __init__(self, more_key: str, id: str | None = None) -> None:
        """`more_key` is the key that shows all of what the card is about."""
        super().__init__(id=id)
        self.more_key = more_key

    def show_card(self, card: Card | None, room: CardRoom) -> int:
        """Show a card, or nothing for None, and return how many rows that takes."""
        lines = card.framed(room, self.palette, self.more_key) if card else []
        self.show_text(lines)
        return len(lines)

    def on_click(self) -> None:
        self.post_message(self.Clicked())
