"""What each `kotilo` command does; cli.py loads only the one asked for."""
