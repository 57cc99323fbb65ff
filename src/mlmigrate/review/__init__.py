"""`migrate -i`: one change at a time."""
