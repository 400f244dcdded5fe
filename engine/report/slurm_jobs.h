// Prints Slurm jobs, and the states of the packages in them.
#pragma once

#include "slurm/job_state.h"
#include "slurm/submit.h"

#include <stdio.h>

// Prints to `stream` the packages and the predecessors of each of `jobs`. `job_ids` has Slurm's IDs
// of the first jobs, and only those are printed. If it is empty, all jobs are numbered from 1.
void report_jobs(FILE *stream, package_job_list jobs, string_list job_ids);

// Prints `jobs` as JSON to standard output. `job_ids` has an ID for every job, or is empty to
// number them from 1.
void report_jobs_json(package_job_list jobs, string_list job_ids);

// Prints to `stream` the jobs that `result` has submitted, and their `output_directory`.
void report_submission(FILE *stream, const struct submit_result *result,
                       const char *output_directory);

// Prints the `statuses` of the packages that are not done, and the count in each state.
// `software_directory` identifies the prefix in the message for an empty list.
void report_job_statuses(member_status_list statuses, const char *software_directory);

// Prints all `statuses` as JSON to standard output.
void report_job_statuses_json(member_status_list statuses);

// Prints the new `status` of a package to `stream`, as a progress line.
void report_job_status_change(FILE *stream, const struct member_status *status);
