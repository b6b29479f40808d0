"""The final model, its predictions and the counts made from them."""
