"""The CSV files of the report, and the tables of the two papers."""
