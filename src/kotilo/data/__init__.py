"""Tables and photos in, checked data out."""
