#include "world/language.h"

#include "base/path.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    LIKE_C = SYNTAX_SLASH_COMMENTS | SYNTAX_CHARACTERS,
    LIKE_JAVA = LIKE_C | SYNTAX_TRIPLE_QUOTES,
    LIKE_JAVASCRIPT = SYNTAX_SLASH_COMMENTS | SYNTAX_BACKTICK_STRINGS,
    LIKE_SHELL = SYNTAX_HASH_COMMENTS,
    LONGEST_ENDING = 32,
};

/* An entry without a dot is a whole name, or the part of it before the first dot. */
static const struct language languages[] = {
    {"Python", " .py .pyi .pyx .bzl .star Tiltfile ",
     LIKE_SHELL | SYNTAX_TRIPLE_QUOTES | SYNTAX_DOCSTRINGS, false},
    {"JavaScript", " .js .jsx .mjs .cjs .ts .tsx .mts .cts ", LIKE_JAVASCRIPT, false},
    {"a web component", " .vue .svelte .astro ", LIKE_JAVASCRIPT | SYNTAX_MARKUP_COMMENTS, false},
    {"Go", " .go ", LIKE_C | SYNTAX_BACKTICK_STRINGS, false},
    {"Rust", " .rs ", LIKE_C | SYNTAX_LONG_STRINGS, false},
    {"Java", " .java .kt .kts .scala .cs ", LIKE_JAVA, false},
    {"Groovy", " .groovy .gradle .dart Jenkinsfile ", SYNTAX_SLASH_COMMENTS | SYNTAX_TRIPLE_QUOTES,
     false},
    {"Swift", " .swift ", LIKE_JAVA, false},
    {"C", " .c .h .cc .cpp .cxx .hh .hpp .hxx .m .mm .cu .ino .zig .proto .prisma .sol .pkl ",
     LIKE_C, false},
    {"Ruby", " .rb .rake .gemspec .ru Rakefile Gemfile Podfile Fastfile Brewfile ", LIKE_SHELL,
     false},
    {"PHP", " .php ", SYNTAX_SLASH_COMMENTS | SYNTAX_HASH_COMMENTS, false},
    {"Elixir", " .ex .exs .jl .graphql .gql ", LIKE_SHELL | SYNTAX_TRIPLE_QUOTES, false},
    {"shell", " .sh .bash .zsh .fish .bats .ps1 .pl .pm .r .R .nu .nix .awk ", LIKE_SHELL, false},
    {"a build file",
     " .mk .just .cmake Makefile makefile GNUmakefile justfile Justfile .justfile CMakeLists"
     " Dockerfile Containerfile .dockerfile Procfile ",
     LIKE_SHELL, false},
    {"HCL", " .tf .tfvars .hcl .jsonnet .libsonnet .cue ", LIKE_C | LIKE_SHELL, false},
    {"SQL", " .sql .lua .hs .elm ", SYNTAX_DASH_COMMENTS, false},
    {"CSS", " .css .scss .less ", SYNTAX_SLASH_COMMENTS, false},
    {"a template", " .html .erb .j2 .jinja .tmpl .tpl .hbs .ejs .twig .heex ",
     SYNTAX_MARKUP_COMMENTS, false},
    {"JSON", " .json .jsonc .json5 .mod .work .pbxproj .xcconfig ", SYNTAX_SLASH_COMMENTS, true},
    {"YAML", " .yaml .yml ", LIKE_SHELL, true},
    {"TOML", " .toml Pipfile ", LIKE_SHELL | SYNTAX_TRIPLE_QUOTES, true},
    {"INI", " .ini .cfg .conf .cnf .properties .service .timer .editorconfig .npmrc ",
     LIKE_SHELL | SYNTAX_SEMICOLON_COMMENTS, true},
    {"variables", " .env .envrc .nvmrc .python-version .ruby-version .node-version .tool-versions ",
     LIKE_SHELL, true},
    {"XML", " .xml .plist .csproj .props .entitlements ", SYNTAX_MARKUP_COMMENTS, true},
};

static const struct language *language_with(const char *ending, size_t length)
{
    char entry[LONGEST_ENDING + sizeof "  "];

    if (length == 0 || length > LONGEST_ENDING)
        return NULL;
    snprintf(entry, sizeof entry, " %.*s ", (int)length, ending);
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (strstr(languages[i].endings, entry))
            return &languages[i];
    return NULL;
}

const struct language *language_of(const char *path)
{
    const char *name = path_name(path), *last_dot = strrchr(name, '.');
    const struct language *found = NULL;

    if (last_dot)
        found = language_with(last_dot, strlen(last_dot));
    if (found || !*name)
        return found;
    if (text_starts_with(name, ".env"))
        return language_with(name, strlen(".env"));
    /* Dockerfile.dev */
    return language_with(name, 1 + strcspn(name + 1, "."));
}
