"""The commands that move a cursor by rows and pages, in a log or in a list."""


class CursorCommands:
    """Down and up by a row, a page or half a page, for a screen that says how to move and what a page is."""

    def move_cursor(self, rows: int) -> None:
        """Move the cursor down, or up for negative rows."""
        raise NotImplementedError

    def rows_per_page(self) -> int:
        raise NotImplementedError

    def action_down(self) -> None:
        self.move_cursor(1)

    def action_up(self) -> None:
        self.move_cursor(-1)

    def action_page_down(self) -> None:
        self.move_cursor(self.rows_per_page())

    def action_page_up(self) -> None:
        self.move_cursor(-self.rows_per_page())

    def action_half_down(self) -> None:
        self.move_cursor(max(1, self.rows_per_page() // 2))

    def action_half_up(self) -> None:
        self.move_cursor(-max(1, self.rows_per_page() // 2))
