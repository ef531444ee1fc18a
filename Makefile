# make                     builds build/doxa and its manual
# make install, uninstall  under $(DESTDIR)$(PREFIX)
# make dist, deb, wheel    a source tarball, a Debian package, or a wheel for pip, in build/
# make SANITIZE=1          builds in build/sanitize, under ASan and UBSan
# make PORTABLE=1          builds in build/portable, without the calls that only Linux has
# make WERROR=1            makes warnings fatal
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
BUILD ?= build$(if $(PORTABLE),/portable)$(if $(SANITIZE),/sanitize)
VERSION := $(shell sed -n 's/^.define DOXA_VERSION "\(.*\)"/\1/p' src/*/*.h)
export PREFIX DESTDIR

# build/doxa links only the first set, so that reading starts fast. It hands every other command
# to build/doxa-full.
LIGHT_PACKAGES := libcmark yaml-0.1 libpcre2-8 sqlite3 jansson libutf8proc nettle
SECCOMP := $(if $(PORTABLE),,$(shell $(PKG_CONFIG) --exists libseccomp && echo libseccomp))
FULL_PACKAGES := $(LIGHT_PACKAGES) libgit2 zlib libcurl libcrypto $(SECCOMP)

ifneq ($(filter-out clean dist format lint man test uninstall,$(or $(MAKECMDGOALS),all)),)
ifeq ($(shell $(PKG_CONFIG) --exists 'libgit2 < 1.5' && echo old),old)
$(error doxa needs libgit2 1.5 or later, and this system has $(shell $(PKG_CONFIG) --modversion libgit2). \
	Build a newer one, and name its lib/pkgconfig in PKG_CONFIG_PATH)
endif
ifeq ($(shell $(PKG_CONFIG) --print-errors --exists $(FULL_PACKAGES) 'libgit2 >= 1.5' && echo yes),)
$(error A library is missing or too old. On Debian or Ubuntu, run: scripts/packages build)
endif
ifeq ($(SECCOMP)$(PORTABLE),)
$(info There is no libseccomp, so this doxa will refuse the checks that run a command.)
endif
endif

SYSTEM := $(if $(PORTABLE),-DDOXA_PORTABLE) $(if $(SECCOMP),,-DDOXA_NO_SECCOMP)
ONLY_NEEDED := -Wl,--as-needed
ifeq ($(shell uname),Darwin)
SYSTEM += -D_DARWIN_C_SOURCE $(foreach time,a c m,-Dst_$(time)tim=st_$(time)timespec)
ONLY_NEEDED := -Wl,-dead_strip_dylibs
LDLIBS += -liconv
endif

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
LANGUAGE := -std=c11 -D_GNU_SOURCE $(SYSTEM) -Isrc -I$(BUILD)/generated \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(FULL_PACKAGES) 2>/dev/null))
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP \
	$(if $(SANITIZE),-O1 -DDOXA_SANITIZE $(SANITIZERS))
link_with = $(CC) $(CFLAGS) $(LDFLAGS) $(if $(SANITIZE),$(SANITIZERS)) -pthread -o $@ $^ \
	$(ONLY_NEEDED) $(shell $(PKG_CONFIG) --libs $(1)) -lstemmer -lm $(LDLIBS)

SOURCES := $(sort $(shell find src -name '*.c'))
# Any other file under src/ is compiled in: src/index/schema.sql becomes data_index_schema_sql.
DATA := $(sort $(shell find src -type f ! -name '*.[ch]'))
TEMPLATE := $(sort $(shell find vault-template -type f))
# Each file under these two folders defines one command: due.c has command_due.
LIGHT_COMMANDS := $(wildcard src/cli/light/*.c)
ALL_COMMANDS := $(LIGHT_COMMANDS) $(wildcard src/cli/full/*.c src/cli/full/*/*.c)
MAINS := src/cli/main_light.c src/cli/main_full.c
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
HARNESSES := $(patsubst tests/fuzz/inputs/%,$(BUILD)/harness/%,$(wildcard tests/fuzz/inputs/*))
# scripts/fuzz names another, and links libFuzzer.
FUZZ_DRIVER ?= tests/fuzz/replay.c
PAGES := $(patsubst man/%.md,$(BUILD)/man/%,$(wildcard man/*.md))

objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
LIBRARY_OBJECTS := $(call objects,$(filter-out $(MAINS),$(SOURCES))) \
	$(patsubst src/%,$(BUILD)/data/%.o,$(DATA)) $(BUILD)/data/template.o
COMMAND_LISTS := $(BUILD)/generated/light_commands.def $(BUILD)/generated/all_commands.def

.PHONY: all unit-tests man test lint format tidy install uninstall dist deb wheel clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/doxa $(BUILD)/doxa-full man
unit-tests: $(UNIT_TESTS) $(HARNESSES)
man: $(PAGES)

$(BUILD)/doxa: $(call objects,src/cli/main_light.c) $(BUILD)/libdoxa.a
	@echo "LD $@"
	@$(call link_with,$(LIGHT_PACKAGES))

$(BUILD)/doxa-full: $(call objects,src/cli/main_full.c) $(BUILD)/libdoxa.a
	@echo "LD $@"
	@$(call link_with,$(FULL_PACKAGES))

$(BUILD)/unit/%: $(call objects,tests/unit/%.c) $(BUILD)/libdoxa.a
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(call link_with,$(FULL_PACKAGES) cmocka)

$(BUILD)/harness/replies: STAND_INS := http_send process_run clock_sleep_ms
$(BUILD)/harness/protocol: STAND_INS := http_send process_run vault_open
$(BUILD)/harness/%: $(call objects,tests/fuzz/%.c tests/fuzz/fuzz.c $(FUZZ_DRIVER)) $(BUILD)/libdoxa.a
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(call link_with,$(FULL_PACKAGES)) $(STAND_INS:%=-Wl,--wrap=%)

$(BUILD)/libdoxa.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

$(call objects,$(MAINS)): $(COMMAND_LISTS)

# A list is rewritten only when it differs, so that nothing is rebuilt without cause.
list_commands = mkdir -p $(@D); printf 'COMMAND(%s)\n' $(sort $(basename $(notdir $(1)))) >$@.new; \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/generated/light_commands.def: FORCE
	@$(call list_commands,$(LIGHT_COMMANDS))

$(BUILD)/generated/all_commands.def: FORCE
	@$(call list_commands,$(ALL_COMMANDS))

$(BUILD)/data/%.o: src/% scripts/embed
	@mkdir -p $(@D)
	@scripts/embed file $< | $(CC) $(CFLAGS) -x c -c -o $@ -

$(BUILD)/data/template.o: $(TEMPLATE) scripts/embed
	@mkdir -p $(@D)
	@scripts/embed folder vault-template $(TEMPLATE) | $(CC) $(CFLAGS) -x c -c -o $@ -

$(BUILD)/man/%: man/%.md scripts/man-page.awk
	@mkdir -p $(@D)
	@awk -v version=$(VERSION) -f scripts/man-page.awk $< >$@

test:
	scripts/test

lint:
	scripts/lint

C_FILES = $(shell find src tests scripts -name '*.[ch]')

format:
	clang-format -i $(C_FILES)

# One stamp for each source, so that `make -j tidy` shares the work and repeats none.
tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy | $(COMMAND_LISTS)
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

install: all
	@scripts/install put $(BUILD)

uninstall:
	@scripts/install remove $(BUILD)

dist:
	@scripts/dist $(VERSION) $(BUILD)

# A build of its own, with all of Debian's hardening.
deb:
	@command -v dpkg-buildflags >/dev/null || { echo "First run: scripts/packages deb" >&2; exit 2; }
	@flags=$$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --export=cmdline) && \
		eval $(MAKE) --no-print-directory BUILD=$(BUILD)/deb SECCOMP=libseccomp "$$flags" all
	@scripts/debian/pack $(VERSION) $(BUILD)/deb $(BUILD)

wheel: all
	@scripts/wheel $(VERSION) $(BUILD) $(BUILD)

clean:
	rm -rf build

-include $(patsubst %.o,%.d,$(call objects,$(filter %.c,$(C_FILES))))
