"""What runs from inside the single file before logtui does, with only the standard library.

`main` and `fit` run on whatever Python the box has, so they keep to the syntax of 2.7 and have their types in comments.
"""
