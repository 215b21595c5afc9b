"""From past cases to a page: the problem, its study, and the page's words and pictures."""
