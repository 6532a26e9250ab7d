from fairaudit.cli import command

command()
