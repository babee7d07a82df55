"""Languages from tables, arrays and EGG's Interactions, and exports of them. No torch."""
