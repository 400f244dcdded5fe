// Prints the progress of a running plan: as a continuously redrawn display on an interactive
// terminal, and otherwise as timestamped lines.
#pragma once

#include "install/install.h"

#include <stdio.h>

struct run_report {
    FILE *stream;
    const struct plan *plan;
    const struct build_settings *settings;
    double start_time;          // from get_monotonic_seconds()
    bool reports_only_failures; // print no line when a package succeeds
    event_listener *observer;   // also receives each event; may be nullptr
    void *observer_context;
    struct progress_terminal *terminal; // set by report_start() if `stream` is interactive
};

// Prints which requested packages of the plan of `report` are already installed, and opens the
// terminal display if there is work to do and the stream is interactive.
void report_start(struct run_report *report);

// Prints `event`, and passes it to the observer. This is an event_listener whose `context` is a
// struct run_report.
void report_event(const struct event *event, void *context);

// Closes the terminal display of `report`, if it has one.
void report_stop(const struct run_report *report);
