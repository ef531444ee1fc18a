"""Small repositories with an agent file of one line, for the tests of anchors."""

CLAP = """#[derive(Subcommand)]
enum Command {
    %s {
        #[arg(long)]
        %s: bool,
    },
}
"""
COBRA = """var c = &cobra.Command{
\tUse: "%s [id]",
}

func init() { c.Flags().Bool("%s", false, "") }
"""
TYPER = "@app.command()\ndef %s(\n    %s: bool = typer.Option(False),\n):\n    pass\n"
POM = (
    "<log.version>%s</log.version><artifactId>logback</artifactId><version>${log.version}</version>"
)
CARGO = '[package]\nname = "shop"\n'
PYPROJECT = '[project]\nname = "shop"\n[project.scripts]\nshop = "shop:main"\n'


def change(folder, files):
    for name, text in files.items():
        if text is None:
            (folder.path / name).unlink()
        else:
            folder.write(name, text)
    folder.commit()
    return folder.git("rev-parse", "HEAD").strip()


def start(folder, line, files):
    folder.git("init", "--quiet")
    change(folder, {**files, "CLAUDE.md": f"# Shop\n\n{line}\n"})


def reported(folder, *flags):
    return folder.items("audit", *flags, code=None)
