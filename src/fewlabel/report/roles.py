"""The `roles` key of an experiment, which tells the views what part each method plays."""

from collections.abc import Collection

from pydantic import Field

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.settings import Settings


class Roles(Settings):
    """The methods that some views single out. The defaults are the names in `config/methods`."""

    # For the view `relational`: a forest on all tables, and the same forest on the target's table alone.
    linked_tables: str = "Rel-RF"
    one_table: str = "One-table-RF"
    # For the view `gene_network`: the baseline with a variant for each k, and the one with a variant for each base
    # method.
    top_k: str = "TopK"
    base_methods: str = "Base-method"
    # For the view `reproduction`: how a method's name ends under the conventions of the authors' program, and under
    # the papers' rule for w, to which the published tests belong.
    authors_suffix: str = Field(default="-clus", min_length=1)
    published_suffix: str = "-lowest"

    def check(self, views: Collection[str], methods: Collection[str]) -> None:
        """Refuse a role that one of the `views` needs and none of the known `methods` can play."""
        needed = []
        if "relational" in views:
            needed += ["linked_tables", "one_table"]
        if "gene_network" in views:
            needed += ["top_k", "base_methods"]
        for role in needed:
            name = getattr(self, role)
            if name not in methods:
                raise InputError(f"roles: {role}: {nearest('method', name, methods)}")

        if "reproduction" in views and not any(name.endswith(self.authors_suffix) for name in methods):
            raise InputError(f"roles: authors_suffix: no method's name ends in {self.authors_suffix!r}")
