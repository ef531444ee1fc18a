"""Making a vault of a few notes, and asking which of them a search finds."""


def adopt(folder, **notes):
    for name, content in notes.items():
        folder.write(f"{name}.md", content + "\n")
    folder.run("init")
    return folder


def paths(vault, *arguments):
    return [item["path"] for item in vault.items("search", "--keyword", *arguments)]
