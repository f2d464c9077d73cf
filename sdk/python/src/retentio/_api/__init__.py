"""The types and operations of the API, by topic."""
