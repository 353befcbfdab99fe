"""One Gaussian process over several feature sets, which the labels weigh."""
