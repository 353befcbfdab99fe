"""The kinds of data: tables, hierarchies, networks, databases and votes."""
