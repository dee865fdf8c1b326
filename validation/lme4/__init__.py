"""Random designs fitted by lme4 and lmerTest, as reference values for the REML engine."""
