"""Between typing and roles: the columns of `derive`, and the rows of `where`."""
