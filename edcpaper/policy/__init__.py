"""A saved rule at work: deciding, evaluating, reasons and drift."""
