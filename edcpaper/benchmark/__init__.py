"""Beyond the papers: `compare`, the leaderboard, its rivals, and our own studies."""
