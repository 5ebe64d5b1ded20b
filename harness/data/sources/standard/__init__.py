"""The standard graphs by name, such as `data=cora`."""
