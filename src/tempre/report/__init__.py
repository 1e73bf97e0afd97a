"""The shareable report. It is made from counts and scores alone, so no note can reach it."""
