"""Read the CSV and xlsx files that users import, and write the files that they export."""
