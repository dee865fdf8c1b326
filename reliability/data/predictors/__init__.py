"""Covariates, factors and formulas, to a matrix of fixed effects."""
