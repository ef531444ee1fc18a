"""Clones of one bare repository."""


class Clones:
    def __init__(self, make_folder):
        self.make_folder = make_folder
        self.remote = make_folder("remote.git")
        self.remote.git("init", "--quiet", "--bare")

    def first(self, files=None, name="laptop"):
        """A vault with these files, which it has pushed."""
        vault = self.make_folder(name)
        vault.run("init")
        for path, content in (files or {}).items():
            vault.write(path, content)
        vault.git("remote", "add", "origin", self.remote.path)
        vault.run("sync")
        return vault

    def clone(self, name="server"):
        vault = self.make_folder(name)
        vault.git("clone", "--quiet", self.remote.path, ".")
        return vault

    def pair(self, files=None):
        return self.first(files), self.clone()


def files_of(vault):
    """Reports are each clone's own."""
    return {
        name: data for name, data in vault.snapshot().items() if not name.startswith("reports/")
    }


def meet(*vaults):
    """Syncs until all are in step, checks that they are, and gives the last one's report."""
    reports = [vault.json("sync") for vault in vaults]
    for vault in vaults[:-1]:
        vault.run("sync")
    for vault in vaults:
        assert files_of(vault) == files_of(vaults[0])
        assert vault.git("status", "--porcelain") == ""
    vaults[-1].run("lint")
    return reports[-1]


def ref_of(vault, text):
    """The place of the live claim with these words."""
    (found,) = [item for item in vault.items("list") if item["text"] == text]
    return f"{found['path']}:{found['line']}"


def edit(vault, name, old, new):
    text = vault.read(name)
    assert old in text
    vault.write(name, text.replace(old, new))


def declare_encoding(vault, name, encoding):
    vault.run("config", "rules", f"[{{glob: {name}, encoding: {encoding}}}]")
