"""What an estimator may offer beyond `fit` and `predict`."""

from enum import Enum
from typing import Any

from fewlabel.core.typing import Estimator


class Capability(Enum):
    """An optional method or attribute. As in scikit-learn, a fitted estimator offers one by having that member."""

    PROBABILITIES = "predict_proba"
    MARGINS = "decision_function"
    # The estimator's labels, and its probabilities, for the rows that it was fitted on.
    TRANSDUCTION = "transduction_"
    DISTRIBUTIONS = "label_distributions_"
    EMBEDDING = "embed"
    # The names and outputs of other forms that the same fit gives, such as each level of a hierarchy of clusters.
    VARIANTS = "variants"
    VERDICT = "verdict_"
    SUPERVISION_BY_RULE = "supervision_by_rule_"
    SOURCE_BLOCKS = "blocks_"

    def of(self, estimator: Estimator) -> Any:
        """The estimator's member, or None."""
        return getattr(estimator, self.value, None)


def with_variants(estimator: Estimator, output: Any) -> list[tuple[str, Any]]:
    """List the estimator's `output` under the name "", and then its variants (other forms that its fit gives)."""
    variants = Capability.VARIANTS.of(estimator)
    if variants is None:
        return [("", output)]
    return [("", output), *variants()]
