"""Encoders turn texts, images, molecules and series into rows of numbers. They never see a label."""
