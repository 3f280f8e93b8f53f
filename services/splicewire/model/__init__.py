"""The values that operations take and return, checked on construction."""
