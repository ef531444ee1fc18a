#include "support.h"

#include "world/keys.h"

/* Each entry as `path=value@line`, or `path{size}@line` or `path[size]@line`. */
static const char *listed(struct arena *arena, const char *name, const char *text)
{
    struct keys keys;
    struct buffer out = buffer_new(arena);

    assert_ok(keys_parse(&keys, arena, keys_format_of(name), span_of(text)));
    ARRAY_EACH (entry, &keys) {
        buffer_printf(&out, "%s%s", out.length ? " " : "", key_name(arena, entry));
        if (entry->kind == KEY_SCALAR)
            buffer_printf(&out, "=%s", entry->value);
        else
            buffer_printf(&out, entry->kind == KEY_LIST ? "[%zu]" : "{%zu}", entry->size);
        buffer_printf(&out, "@%zu", entry->line);
    }
    return out.data;
}

static void json_may_have_comments_and_trailing_commas(void **state)
{
    assert_string_equal(listed(*state, "a/tsconfig.json",
                               "\xef\xbb\xbf{ // \"old\": 1,\r\n\"a\": {\"b\": [1.50, \"x//y\",],\n"
                               "/* \"c\": 2\n*/ \"c\": \"\\u00e9\\ud83d\\ude00\"}, \"d\": null,}"),
                        "a{2}@2 a.b[2]@2 a.b.0=1.50@2 a.b.1=x//y@2 a.c=é😀@4 d=null@4");
}

static void yaml_has_documents_aliases_and_merges(void **state)
{
    assert_string_equal(
        listed(*state, "c.yml",
               "base: &b\n  x: 1\n  y: [on]\nweb:\n  <<: *b\n  x: '2' # 3\n---\n- !Ref z\n"),
        "base{2}@1 base.x=1@2 base.y[1]@3 base.y.0=on@3 web{2}@4 web.x=2@6 web.y[1]@3 "
        "web.y.0=on@3 0=z@8");
}

static void toml_has_dotted_keys_and_arrays_of_tables(void **state)
{
    assert_string_equal(
        listed(*state, "Cargo.toml",
               "a.b = 'c:\\d'\n[[bin]]\nn = \"\"\"\nx\"\"\"\n[[bin]]\n[bin.o]\n"
               "t = { v = [\n1_0, # 2\n] }\n"),
        "a{1}@1 a.b=c:\\d@1 bin[2]@2 bin.0{1}@2 bin.0.n=x@3 bin.1{1}@5 bin.1.o{1}@6 "
        "bin.1.o.t{1}@7 bin.1.o.t.v[1]@7 bin.1.o.t.v.0=1_0@8");
}

static void ini_and_env_drop_comments_and_quotes(void **state)
{
    assert_string_equal(listed(*state, "setup.cfg",
                               "Port 22\n[remote \"o\"]\n  ; u = 0\n  u = \"a # b\" # c\n"
                               "  max size: 1\n[x]\nl =\n  p\n  q\nflag\n"),
                        "Port=22@1 remote.o{2}@2 remote.o.u=a # b@4 remote.o.max=size: 1@5 "
                        "x{2}@6 x.l=p\nq@7 x.flag=@10");
    assert_string_equal(
        listed(*state, ".env.local", "# A=0\nexport A=1 # one\r\nB=\"x\ny\"\nC=a#b\nD= # none"),
        "A=1@2 B=x\ny@3 C=a#b@5 D=@6");
}

static void text_that_does_not_parse_names_its_line(void **state)
{
    static const char *const broken[][2] = {
        {"a.json", "{\n\"a\": 1 \"b\": 2}"}, {"a.json", "{}\n{}"},   {"a.yaml", "a: 1\nb: c: d\n"},
        {"a.yaml", "a: 1\nb: &x [*x]"},      {"a.toml", "a=1\na=2"}, {"a.ini", "a=1\n[b"},
        {"nginx.conf", "a b;\nhttp {\n}"},   {".env", "A=1\nB=\"x"},
    };
    struct keys keys;

    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        assert_fails(keys_parse(&keys, *state, keys_format_of(broken[i][0]), span_of(broken[i][1])),
                     "line 2: not valid");
        assert_int_equal(keys.error_line, 2);
        assert_int_equal(keys.count, 0);
    }
}

static void a_key_is_found_however_it_is_written(void **state)
{
    static const char *const spellings[] = {"j.0.a.b", "j[0].\"a.b\"", "/j/0/a.b", ".j[0]['a.b']"};
    struct keys keys;

    assert_ok(keys_parse(&keys, *state, KEYS_JSON, span_of("{\"j\":[{\"a.b\":1,\"a.b\":2}]}")));
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct key_matches found = keys_find(*state, &keys, spellings[i]);

        assert_int_equal(found.count, 1);
        assert_string_equal(found.items[0]->value, "2");
    }
    assert_int_equal(keys_find(*state, &keys, "j.0.a").count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(json_may_have_comments_and_trailing_commas),
        ARENA_TEST(yaml_has_documents_aliases_and_merges),
        ARENA_TEST(toml_has_dotted_keys_and_arrays_of_tables),
        ARENA_TEST(ini_and_env_drop_comments_and_quotes),
        ARENA_TEST(text_that_does_not_parse_names_its_line),
        ARENA_TEST(a_key_is_found_however_it_is_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
