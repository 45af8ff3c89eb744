"""The tests, laid out as the package is."""

import pytest

# So that a failed assertion in these shared modules shows its values, as one in a test does.
pytest.register_assert_rewrite("tests.compose", "tests.mutations")
