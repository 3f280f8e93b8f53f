from splicewire.cli.main import entry

entry()
