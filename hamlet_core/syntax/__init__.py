"""Text to clauses: sources, spans, terms, the parser and the formatter."""
