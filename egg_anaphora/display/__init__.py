"""Tables, charts and statistics, and the shells of the report and the explorer."""
