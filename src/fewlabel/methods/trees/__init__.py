"""Predictive clustering trees and forests, all grown by one compiled grower."""
