"""The worlds of sentences, and the paper's handcrafted languages. No torch."""
