"""The reliability coefficients as data, and measurement error."""
