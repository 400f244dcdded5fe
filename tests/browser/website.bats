#!/usr/bin/env bats
# The software catalog in headless Chromium, loaded from file://. ChromeDriver listens on loopback.
# shellcheck disable=SC2016 # the quoted text is JavaScript
load ../support/helpers

setup_case() {
    SITE=file://$TEST_ROOT/site
    run_in_background "$TEST_ROOT/driver.log" chromedriver --port=0
    wait_until grep -q 'successfully on port' "$TEST_ROOT/driver.log"
    DRIVER=http://127.0.0.1:$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' "$TEST_ROOT/driver.log")
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync "--host-resolver-rules=MAP * ~NOTFOUND" "--user-data-dir=$TEST_ROOT/profile")
    ((EUID != 0)) || flags+=(--no-sandbox)
    DRIVER+=/session/$(send_webdriver_request /session "$(jq -n '{capabilities: {alwaysMatch: {"goog:loggingPrefs": {browser: "ALL"},
        "goog:chromeOptions": {args: $ARGS.positional}}}}' --args -- "${flags[@]}")" | jq -r .sessionId)
}

teardown() {
    curl -sS -X DELETE "$DRIVER"
    teardown_test_root
}

send_webdriver_request() { # PATH JSON
    curl -sS --fail-with-body -H 'Content-Type: application/json' -d "$2" "$DRIVER$1" | jq -r .value
}

open_url() {
    send_webdriver_request /url "$(jq -n --arg url "$SITE/$1" '{$url}')"
}

evaluate_script() { # JAVASCRIPT
    send_webdriver_request /execute/sync \
        "$(jq -n --arg script "const all = (s) => [...document.querySelectorAll(s)]; return $1" '{$script, args: []}')"
}

send_element_action() { # SELECTOR click|value [TEXT]
    local element
    element=$(send_webdriver_request /element "$(jq -n --arg value "$1" '{using: "css selector", $value}')" | jq -r '.[]')
    send_webdriver_request "/element/$element/$2" "$(jq -n --arg text "${3:-}" '{$text}')"
}

set_emulation() { # COMMAND JSON
    send_webdriver_request /goog/cdp/execute "{\"cmd\": \"Emulation.$1\", \"params\": $2}"
}

# Prints the visible packages, from top to bottom.
get_visible_packages() {
    evaluate_script 'all("#packages li").filter((li) => li.offsetHeight).sort((a, b) => a.offsetTop - b.offsetTop)
        .map((li) => li.firstChild.textContent).join(" ")'
}

assert_console_empty() {
    assert_equal "$(send_webdriver_request /se/log '{"type": "browser"}' | jq -c .)" '[]'
}

is_current_url() {
    [[ $(evaluate_script location.href) == "$SITE/$1" ]]
}

@test "a user searches, opens a package page, reads its sections and follows a link in the dependency graph" {
    eb-lite --library "$TEST_ROOT/site" --robot-paths=
    open_url index.html
    send_element_action '[name=q]' value ucx
    [[ $(get_visible_packages) == "UCX UCX-JVM "*OpenMPI* ]]
    send_element_action '[name=q]' value ' nothing-like-it'
    assert_equal "$(get_visible_packages)$(evaluate_script 'all("output")[0].value')" "Nothing matches."
    open_url 'index.html#q=latency&class=perf'
    assert_equal "$(get_visible_packages)" "demo-pingpong NetPIPE OSU-Micro-Benchmarks"
    send_element_action 'a[href*=OSU]' click
    send_element_action '.recipe[open] .file summary' click
    output=$(evaluate_script document.body.innerText)
    assert_output_contains BSD-3-Clause '$EBROOTOSUMINMICROMINBENCHMARKS/share/licenses/OSU-Micro-Benchmarks/' \
        "User notes" "Technical notes" "eb-lite OSU-Micro-Benchmarks-7.3-OpenMPI-5.0.0.eb -r" "#SBATCH" \
        "OSU-Micro-Benchmarks/7.3-cpeGNU-23.09"
    refute_output_contains '%(module_commands)s'
    send_element_action '.recipe[open] svg a[href^=UCX]' click
    wait_until is_current_url 'packages/UCX.html#1.15.0'
    output=$(evaluate_script 'document.getElementById("1.15.0").innerText') assert_output_contains "eb-lite UCX-1.15.0.eb -r" threads=true \
        "MPI_THREAD_MULTIPLE"
    send_webdriver_request /back '{}'
    send_webdriver_request /back '{}'
    assert_equal "$(get_visible_packages)" "demo-pingpong NetPIPE OSU-Micro-Benchmarks"
    assert_console_empty
}

@test "no page is wider than a phone's viewport, every label fits its box, and dark mode has enough contrast" {
    local page scheme
    eb-lite --library "$TEST_ROOT/site" --robot-paths=
    set_emulation setDeviceMetricsOverride '{"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": true}'
    for page in "$TEST_ROOT"/site/index.html "$TEST_ROOT"/site/packages/*; do
        open_url "${page#"$TEST_ROOT"/site/}"
        evaluate_script 'all("details").forEach((one) => { one.open = true; })'
        assert_equal "$page $(evaluate_script '[document.documentElement.scrollWidth,
            all("svg text").filter((text) => text.getBBox().width + 8 > text.previousSibling.getBBox().width).length].join()')" \
            "$page 360,0"
    done
    for scheme in dark:true light:false; do
        set_emulation setEmulatedMedia \
            "{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"${scheme%:*}\"}]}"
        assert_equal "$(evaluate_script '["backgroundColor", "color"].map((key) => getComputedStyle(document.body)[key].match(/\d+/)[0])
            .reduce((page, text) => [page < 50, Math.abs(page - text) > 180]).join()')" "${scheme#*:},true"
    done
}

@test "a recipe's text is escaped, and its notes can neither run scripts nor load resources" {
    local text='</pre></textarea>"><img src=x onerror=document.title=1><script>document.title=1</script> &amp; <!--'
    start_server http
    write_recipe a 1 "description = [[$text]]" "usage = [[$text]]" "license = [[$text]]" \
        "homepage = 'javascript:document.title=1'" "software_license_urls = { [[https://example.org/$text]] }" \
        "example_scripts = { 'run.sh' }" "option('word', { default = [[$text]], help = [[$text]] })"
    echo "$text" >run.sh
    printf '%s\n\n' "$text" >LICENSE.md
    printf '%s\n\n' "sbatch -A <project> <b onclick=x>" "![a plot]($URL/files/plot.png)" \
        '[click](javascript:document.title=1)' "<link rel=stylesheet href=$URL/files/a.css>" >USER.md
    eb-lite --library "$TEST_ROOT/site"
    open_url index.html
    output=$(evaluate_script document.body.innerText) assert_output_contains "$text"
    open_url packages/a.html
    evaluate_script 'all("details").forEach((one) => { one.open = true; })'
    output=$(evaluate_script document.body.innerText)
    assert_output_contains "sbatch -A <project> <b onclick=x>" "a plot" "$(cat a-1.eb)"
    assert_equal "$(grep -cF "$text" <<<"$output")" 12 # in Markdown, &amp; is an entity
    assert_equal "$(evaluate_script '[document.title, all("body :is(img, script, link, b, [href^=javascript])").length].join()')" \
        "a · Software library,0"
    assert_equal "$(wc -l <"$TEST_ROOT/http.log")" 1
    assert_console_empty
}

@test "11,000 recipes can be searched" {
    python3 - <<'END'
for i in range(11000):
    with open(f'p{i // 4}-{i % 4}.eb', 'w') as file:
        dependencies = ', '.join(f"{{ 'p{other}', '0' }}" for other in {i // 8, i // 12} - {i // 4})
        file.write(f"easyblock = 'Bundle' name = 'p{i // 4}' version = '{i % 4}' toolchain = SYSTEM "
                   f"description = 'Number {i // 4} of many.' dependencies = {{ {dependencies} }}")
END
    run -0 eb-lite --library "$TEST_ROOT/site"
    assert_output_contains "11000 recipes of 2750 packages"
    open_url index.html
    send_element_action '[name=q]' value p274
    assert_equal "$(get_visible_packages)" "p274 $(seq -s ' ' -f 'p%g' 2740 2749)"
    send_element_action '[name=q]' value $'\n'
    wait_until is_current_url packages/p274.html
    assert_equal "$(evaluate_script 'all(".recipe").length')" 4
    assert_console_empty
}
