"""SAIRUS, which classifies the users of a social network."""
