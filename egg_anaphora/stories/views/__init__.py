"""The explorer's views of a run of stories."""
