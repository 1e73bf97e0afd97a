"""Training, which three tasks share: containment, relations and mentions."""
