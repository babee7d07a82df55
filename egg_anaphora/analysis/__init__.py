"""The verdicts, evidence and grammar of a language. No torch."""
