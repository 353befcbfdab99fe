"""What an estimator may offer beyond `fit` and `predict`."""

from enum import Enum
from typing import Any


class Capability(Enum):
    """An estimator declares one as those of scikit-learn do: by having the member of that name, once it is fitted."""

    PROBABILITIES = "predict_proba"
    MARGINS = "decision_function"
    # Its labels, and its probabilities, for the rows that it was fitted on.
    TRANSDUCTION = "transduction_"
    DISTRIBUTIONS = "label_distributions_"
    EMBEDDING = "embed"
    # The names and outputs of other forms that the same fit gives, such as each level of a hierarchy of clusters.
    VARIANTS = "variants"
    VERDICT = "verdict_"
    SUPERVISION_BY_RULE = "supervision_by_rule_"
    SOURCE_BLOCKS = "blocks_"

    def of(self, estimator: Any) -> Any:
        """The estimator's member, or None."""
        return getattr(estimator, self.value, None)


def with_variants(estimator: Any, output: Any) -> list[tuple[str, Any]]:
    """The estimator's own output, which has no name, and those of its variants."""
    variants = Capability.VARIANTS.of(estimator)
    return [("", output), *(variants() if variants else ())]
