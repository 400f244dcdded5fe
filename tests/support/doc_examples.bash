# shellcheck shell=bash
# Reads the fenced code blocks of a documentation page in order, so that a test can run each one.

# Starts at the first block of FILE, which is relative to the project root.
open_page() { # FILE
    PAGE=$PROJECT/$1 BLOCK_COUNT=0
}

# Sets $BLOCK to the next block, and asserts that its language is LANGUAGE. Placeholders and paths under /project are
# replaced with values that are valid in the test.
read_block() { # LANGUAGE
    BLOCK_COUNT=$((BLOCK_COUNT + 1))
    BLOCK=$(awk -v number=$BLOCK_COUNT '/^```/ { if (open = !open) count++; else next } open && count == number' "$PAGE")
    assert_equal "$PAGE: ${BLOCK%%$'\n'*}" "$PAGE: \`\`\`$1"
    BLOCK=$(sed "1d; s|/project/|$TEST_ROOT&|g; s|<project>|project_1|g; s|<eb-lite's directory>|$PROJECT|g" <<<"$BLOCK")
}

# Runs the next block after editing it with SED_SCRIPT, and asserts that every command succeeds. Sets $output.
run_block() { # [SED_SCRIPT]
    read_block sh
    run -0 bash -ec "$(sed "${1:-}" <<<"$BLOCK")"
}

# Writes each HEADER_LINE, and then the next block, to FILE.
save_block() { # LANGUAGE FILE [HEADER_LINE...]
    read_block "$1"
    mkdir -p "$(dirname "$2")"
    printf '%s\n' "${@:3}" "$BLOCK" >"$2"
}

# Skips the next block because TEST_FILE runs it, and asserts that TEST_FILE refers to this page.
delegate_block() { # LANGUAGE TEST_FILE
    read_block "$1"
    grep -qF "${PAGE#"$PROJECT"/}" "$PROJECT/tests/$2"
}

# Asserts that the test has read every block of the page.
close_page() {
    assert_equal "$PAGE: $(grep -c '^```' "$PAGE")" "$PAGE: $((2 * BLOCK_COUNT))"
}
