"""Roles and links, the worlds, and the handcrafted languages. No torch."""
