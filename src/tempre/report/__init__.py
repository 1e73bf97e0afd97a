"""The shareable report. Only its example figures see notes, and never restricted ones."""
