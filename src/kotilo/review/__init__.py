"""The page on which a person names specimens, and what stands behind it."""
