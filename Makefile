# SANITIZED=1 selects a second build, under ASan and UBSan.
ifdef SANITIZED
BUILD = build/sanitized
ROOT_FROM_PROGRAM = ../..
CFLAGS = -O1 -g1
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# The tests start many short processes, which start about 25% faster with these flags.
LDFLAGS += -static-libasan -static-libubsan -no-pie
endif
unexport SANITIZED TESTS

BUILD ?= build
ROOT_FROM_PROGRAM ?= ..
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PREFIX = /usr/local
VERSION = $(shell sed -n 's/.*EB_LITE_VERSION "\(.*\)"/\1/p' engine/base/version.h)
DEMO_PREFIX ?= $(abspath $(BUILD))/demo

# Distributions use three different names for Lua 5.4's pkg-config file.
LUA = $(firstword $(foreach name,lua5.4 lua-5.4 lua,$(shell $(PKG_CONFIG) --exists '$(name) >= 5.4' && echo $(name))))
library_flags = $(if $(1),$(shell $(PKG_CONFIG) --libs $(1)))
INCLUDES = $(eval INCLUDES := $$(patsubst -I%,-isystem %,$$(shell $(PKG_CONFIG) --cflags $(LUA) jansson yaml-0.1 libcrypto libarchive libcurl libgit2 libelf libseccomp libcmark-gfm)))$(INCLUDES)
COMPILE_FLAGS = -std=c23 -D_GNU_SOURCE -DROOT_FROM_PROGRAM='"$(ROOT_FROM_PROGRAM)"' -Iengine $(INCLUDES)
# WERROR=1 turns warnings into errors, as in CI.
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
COMPILE = $(CC) $(COMPILE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE)

MAINS = $(wildcard engine/*/*main.c engine/*/*/main.c)
ENGINE_OBJECTS = $(patsubst %.c,$(BUILD)/objects/%.o,$(filter-out $(MAINS),$(wildcard engine/*/*.c engine/*/*/*.c)))
ENGINE = $(BUILD)/objects/engine.a
LINKERS = $(addprefix $(BUILD)/libexec/linker/,ld collect-ld ld.bfd ld.gold ld.lld ld.mold)
PROGRAMS = $(BUILD)/eb-lite $(BUILD)/libexec/eb-lite-worker $(BUILD)/libexec/eb-lite-fetch \
	$(BUILD)/libexec/eb-lite-supervisor $(BUILD)/libexec/eb-lite-libtool-wrapper $(BUILD)/libexec/eb-lite-cache \
	$(BUILD)/libexec/eb-lite-markdown $(LINKERS)

TEST_PROGRAMS = $(addprefix $(BUILD)/,unit-tests test-server test-seccomp-deny fault-injection.so)
RUN_TESTS = TEST_SECONDS=$(TEST_SECONDS) tests/support/run-tests.sh
export BUILD

.PHONY: all install uninstall deb dist bench demo docs test test-all test-extended plain-build older-sources test-stack-older test-packages test-browser test-sanitized test-stack test-slurm test-site test-recipes test-crash test-languages test-bootstrap test-compat fuzz lint format clean
.DELETE_ON_ERROR:

all: $(PROGRAMS)

# Only these goals install missing system packages. Any other goal prints the command that installs them, and fails.
INSTALLING_GOALS = demo test test-% bench fuzz lint format deb dist

require-%:
	@tests/support/packages.sh $(if $(filter $(INSTALLING_GOALS),$(MAKECMDGOALS)),install,check) $*

# Installs one group of system packages, as in `make install-build-deps`.
install-%-deps:
	@tests/support/packages.sh install $*

# An edit of this Makefile recompiles the objects only if it changes the compile command.
$(BUILD)/objects/command: Makefile | require-build
	@mkdir -p $(@D)
	@printf '%s\n' $(COMPILE) | cmp -s - $@ || printf '%s\n' $(COMPILE) >$@

$(BUILD)/objects/%.o: %.c $(BUILD)/objects/command
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(ENGINE): $(ENGINE_OBJECTS) Makefile
	@rm -f $@
	@$(AR) qcs $@ $(ENGINE_OBJECTS)

define link
	@mkdir -p $(@D)
	@echo "  LD  $@"
	@$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $^ -pthread -Wl,--as-needed -ldl $(call library_flags,$(1))
endef

# Queries start in a millisecond or two because the slow-loading libraries are in the helpers.
$(BUILD)/eb-lite: $(BUILD)/objects/engine/cli/main.o $(ENGINE)
	$(call link,$(LUA) jansson yaml-0.1 libcrypto)

$(BUILD)/libexec/eb-lite-worker: $(BUILD)/objects/engine/libexec/worker_main.o $(ENGINE)
	$(call link,$(LUA) libarchive libelf)

$(BUILD)/libexec/eb-lite-fetch: $(BUILD)/objects/engine/libexec/fetch_main.o $(ENGINE)
	$(call link,libcurl libgit2 libarchive)

$(BUILD)/libexec/eb-lite-cache: $(BUILD)/objects/engine/libexec/cache_main.o $(ENGINE)
	$(call link,$(LUA) jansson libcrypto libcurl libarchive)

$(BUILD)/libexec/eb-lite-supervisor: $(BUILD)/objects/engine/libexec/supervisor/main.o $(ENGINE)
	$(call link,libseccomp)

$(BUILD)/libexec/eb-lite-markdown: $(BUILD)/objects/engine/libexec/markdown_main.o $(ENGINE)
	$(call link,libcmark-gfm)

$(BUILD)/libexec/eb-lite-libtool-wrapper: $(BUILD)/objects/engine/libexec/libtool_wrapper/main.o $(ENGINE)
	$(call link)

$(BUILD)/libexec/linker/ld: $(BUILD)/objects/engine/libexec/ld_wrapper_main.o $(ENGINE)
	$(call link)

$(filter-out %/ld,$(LINKERS)): | $(BUILD)/libexec/linker/ld
	@ln -sf ld $@

$(BUILD)/unit-tests: $(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard tests/unit/*.c)) $(ENGINE)
	$(call link,$(LUA) jansson libcrypto libarchive libcurl libgit2 cmocka) -Wl,--wrap=rename

$(BUILD)/test-server: $(BUILD)/objects/tests/support/server.o $(ENGINE)
	$(call link,libssl libcrypto)

$(BUILD)/test-seccomp-deny: $(BUILD)/objects/tests/support/seccomp_deny.o $(ENGINE)
	$(call link,libseccomp)

$(BUILD)/fault-injection.so: tests/support/fault_injection.c | require-build
	@mkdir -p $(@D)
	@$(CC) $(COMPILE_FLAGS) $(WARNINGS) $(CFLAGS) -shared -fPIC -o $@ $< -ldl

$(BUILD)/fuzzer: $(BUILD)/objects/tests/fuzz/targets.o $(ENGINE)
	$(call link,$(LUA) jansson yaml-0.1 libcrypto libarchive libelf) -fsanitize=fuzzer

$(patsubst %.c,$(BUILD)/objects/%.o,$(wildcard tests/unit/*.c)): | require-test

install: all
	@engine/packaging/install.sh $(BUILD) "$(DESTDIR)$(PREFIX)"

uninstall:
	@engine/packaging/install.sh --remove "$(DESTDIR)$(PREFIX)"

deb: all require-deb
	@engine/packaging/deb.sh $(BUILD) $(VERSION)

dist: require-dist
	@engine/packaging/dist.sh $(BUILD) $(VERSION)

demo: all require-demo
	@PATH="$(abspath $(BUILD)):$$PATH" tests/support/demo.sh "$(DEMO_PREFIX)"

docs: all
	$(BUILD)/eb-lite --reference >docs/reference/options-and-parameters.md
	$(BUILD)/eb-lite --lua-definitions >easyconfigs/eb-lite.d.lua

TESTS = $(BUILD)/unit-tests tests/cli tests/crash tests/root $(addsuffix :tests/conformance,namespace landlock seccomp) \
	none:tests/conformance/rebuilds.bats none:tests/conformance/resume.bats

test: all $(TEST_PROGRAMS) require-test
	@$(RUN_TESTS) $(TESTS)

# The modulefiles in modules/, which some tests load, refer to the plain build.
ifdef SANITIZED
test: plain-build
plain-build: | require-build
	@$(MAKE) --no-print-directory all SANITIZED= BUILD=build
endif

test-sanitized:
	@$(MAKE) --no-print-directory test SANITIZED=1

test-all:
	@tests/support/run-targets.sh test test-sanitized lint fuzz demo test-languages test-slurm test-browser \
		test-stack test-extended test-recipes

test-packages test-crash test-stack test-stack-older test-site test-recipes test-languages test-extended: TEST_SECONDS = 5000

# test-extended runs these long suites in parallel, and the seeded tests at their full size.
test-site test-extended: EXTENDED_TESTS += tests/site
test-stack-older test-extended: EXTENDED_TESTS += tests/stack/older
test-crash test-extended: EXTENDED_TESTS += tests/crash tests/root/power-cut.bats
test-extended: EXTENDED_TESTS += tests/cli/python.bats tests/cli/spider.bats
test-packages test-extended: EXTENDED_TESTS += tests/packages tests/packages/root

test-site test-stack-older test-extended: older-sources require-stack
test-packages test-extended: deb dist require-packages

test-site test-stack-older test-crash test-packages test-extended: all $(TEST_PROGRAMS) require-test
	@KILLS=1000 FULL_RUN=1 $(RUN_TESTS) $(EXTENDED_TESTS)

older-sources: require-stack
	@tests/support/debian-sources.sh build/debian-sources ucx/bookworm openmpi/bookworm

test-stack: all require-stack
	@tests/support/debian-sources.sh build/debian-sources ucx/trixie openmpi/trixie netpipe/bookworm
	@TEST_SECONDS=$(TEST_SECONDS) tests/stack/run.sh

test-slurm: all $(BUILD)/test-server require-test require-stack
	@$(RUN_TESTS) tests/slurm tests/slurm/root

test-recipes: all require-stack require-recipes
	@tests/support/debian-sources.sh build/debian-sources ucx/trixie openmpi/trixie mpich/trixie \
		zlib/trixie pmix/trixie hwloc/bookworm libevent/bookworm libfabric/bookworm numactl/bookworm
	@$(RUN_TESTS) tests/recipes

test-languages: all $(BUILD)/test-server require-test require-languages
	@$(RUN_TESTS) tests/languages

test-browser: all $(BUILD)/test-server require-test require-browser
	@$(RUN_TESTS) tests/browser

test-bootstrap: all require-test require-recipes require-bootstrap
	@tests/bootstrap/run.sh $(PEERS)

test-compat: all require-test
	@tests/compat/run.sh $(PEERS)

bench: all require-bench
	@tests/bench/run.sh $(PEERS)

fuzz: require-fuzz
	@$(MAKE) --no-print-directory build/fuzz/fuzzer BUILD=build/fuzz ROOT_FROM_PROGRAM=../.. CC=clang-22 CFLAGS='-O1 -g -DFUZZING' \
		SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	@tests/fuzz/run.sh build/fuzz $(or $(FUZZ_SECONDS),10)

lint: require-lint
	@tests/support/lint.sh $(COMPILE_FLAGS)

format: require-lint
	clang-format-22 -i $$(find engine easyconfigs tests -name '*.[ch]')

clean:
	rm -rf build

-include $(wildcard $(addprefix $(BUILD)/objects/,engine/*/*.d engine/*/*/*.d tests/*/*.d))
