"""What lets a table flatter a model: its columns, its costs, and how its rows are split."""
