"""The Problem Graph: as a networkx object, as DOT, and as files."""
