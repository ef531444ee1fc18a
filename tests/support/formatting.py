"""A real markdown formatter."""

import mdformat


def reformat(path, wrap="keep", knows_frontmatter=True):
    extensions = {"gfm", "frontmatter"} if knows_frontmatter else set()
    mdformat.file(path, options={"wrap": wrap}, extensions=extensions)
