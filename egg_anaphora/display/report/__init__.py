"""What `report` is made of: runs in; conditions, tables, figures and a page out. No torch."""
