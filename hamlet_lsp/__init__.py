"""The HAMLET language server."""
