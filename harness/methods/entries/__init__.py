"""The registry's entries. Every module here is imported at start-up, so it loads heavy libraries only when it runs."""
