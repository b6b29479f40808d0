def pytest_make_parametrize_id(val, argname):
    """Keep bytes out of test names, on which all workers must agree.

    A gzip file, a zip archive or a workbook holds the time at which it was made.
    """
    return argname if isinstance(val, bytes) else None
