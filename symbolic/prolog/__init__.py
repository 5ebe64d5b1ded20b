"""Prolog's syntax, and graphs as files of facts."""
