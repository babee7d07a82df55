"""Other people's files and arrays, in and out. No torch."""
