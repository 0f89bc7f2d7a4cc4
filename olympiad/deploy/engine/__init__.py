"""Driving Pulumi, for an organiser who need not know it."""
