"""Taggers that are trained to find the events and times of a note."""
