// The commands of eb-lite. main.c selects one from the options and calls it.
#pragma once

#include "config/options.h"

// A command prints its result and returns true, or fills `error` and returns false. A command that
// has already reported its failure sets the status of `error` and leaves the message nullptr. Each
// function below has this contract.
typedef bool command_function(const struct options *options, struct error *error);

// The default command: installs the recipes that the arguments specify.
[[nodiscard]] command_function cmd_install_recipes;
// --shell: opens a shell in the sandbox of a failed or stopped build. Fails with the shell's status
// if that is not 0.
[[nodiscard]] command_function cmd_open_shell;
// --inject-checksums: downloads the sources and writes their checksums into the recipes.
[[nodiscard]] command_function cmd_inject_checksums;
// --last-log: prints the path of the most recent build log that still exists.
[[nodiscard]] command_function cmd_print_last_log;

// -D and --dry-run: lists the packages of the plan or, with --job, the Slurm jobs.
[[nodiscard]] command_function cmd_print_dry_run;
// -x: prints what each step of each build would do.
[[nodiscard]] command_function cmd_print_extended_dry_run;
// -M: lists the modules of the plan that are not installed.
[[nodiscard]] command_function cmd_list_missing_modules;
// --dep-graph: writes the dependency graph of the recipes to a file.
[[nodiscard]] command_function cmd_write_dependency_graph;

// -S, --search and --search-filename: lists the matching files. Fails if there are none.
[[nodiscard]] command_function cmd_search_recipes;
// --show-ec: prints the text of the recipes.
[[nodiscard]] command_function cmd_show_recipes;
// --copy-ec: copies the recipes and the files that they refer to.
[[nodiscard]] command_function cmd_copy_recipes;
// --evaluate: prints the parameters of each recipe as JSON. Fails if any recipe is invalid.
[[nodiscard]] command_function cmd_evaluate_recipes;
// --check: prints the errors and warnings of each recipe. Fails if any recipe has an error.
[[nodiscard]] command_function cmd_check_recipes;
// --convert: prints an EasyBuild easyconfig as a Lua recipe.
[[nodiscard]] command_function cmd_convert_recipe;
// --new: generates a recipe from a source archive.
[[nodiscard]] command_function cmd_generate_recipe;
// --library: writes the software catalog website. Fails if a recipe had to be skipped.
[[nodiscard]] command_function cmd_write_website;

// --list-installed-software: lists the installations with their disk usage.
[[nodiscard]] command_function cmd_list_installations;
// --why: lists the modules that depend on an installation.
[[nodiscard]] command_function cmd_list_dependents;
// --outdated: lists the installations that are damaged or out of date.
[[nodiscard]] command_function cmd_list_outdated;
// --sbom: prints the SPDX document of an installation.
[[nodiscard]] command_function cmd_print_sbom;
// --verify: compares installations with their records. Fails if any does not pass.
[[nodiscard]] command_function cmd_verify_installations;
// --uninstall: removes the specified installations. Fails if another module depends on one.
[[nodiscard]] command_function cmd_uninstall_modules;
// --gc: removes the installations that were not requested and that nothing requested depends on.
[[nodiscard]] command_function cmd_collect_garbage;

// --job: downloads the sources and submits the builds as Slurm jobs.
[[nodiscard]] command_function cmd_submit_jobs;
// --job-status: prints the state of each package in the user's jobs.
[[nodiscard]] command_function cmd_print_job_status;
// --job-wait: waits for the user's jobs to end. Fails unless all their packages are installed.
[[nodiscard]] command_function cmd_wait_for_jobs;
// --job-cancel: cancels the user's jobs.
[[nodiscard]] command_function cmd_cancel_jobs;

// --show-config: prints the effective settings and their origins.
[[nodiscard]] command_function cmd_show_config;
// --doctor: checks the settings and the host. Fails if it finds a problem.
[[nodiscard]] command_function cmd_diagnose_host;
// --help: prints the usage and the options.
[[nodiscard]] command_function cmd_print_help;
// --version: prints the version of eb-lite.
[[nodiscard]] command_function cmd_print_version;
// --reference, -a, --list-easyblocks and --list-toolchains: prints all or part of the reference.
[[nodiscard]] command_function cmd_print_reference;
// --lua-definitions: prints the type definitions for lua-language-server.
[[nodiscard]] command_function cmd_print_lua_definitions;
// --man-page: prints the manual page in roff format.
[[nodiscard]] command_function cmd_print_man_page;
// --completion: prints the completion script for bash or zsh.
[[nodiscard]] command_function cmd_print_completion;

// Runs inside a Slurm job, with the options of the submission. `arguments`, which follow
// RUN_JOB_FLAG, are the submission directory, the job number and the digest of the plan file.
// Reports failure through `error` as the other commands do.
[[nodiscard]] bool cmd_run_job(string_list arguments, struct error *error);
