"""Holds the program's verdicts against the truth, on fabrics and mishaps drawn from a seed."""
