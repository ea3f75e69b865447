// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/cldsp/accelerate.h>

#include "placing/compiled_blocks.h"
#include "placing/compiled_flowgraph.h"
#include "placing/report.h"
#include "preload/interposing.h"
#include "preload/last_words.h"
#include "runtime/exit_status.h"

#include <cstdio>

namespace gr::cldsp {

namespace {

void print_reports(const std::vector<std::string>& reports)
{
    std::fprintf(stderr, "%s\n", reports_as_text(reports).c_str());
}

} // namespace

void accelerate(const acceleration& options)
{
    // Some of a block's setters might then go to GNU Radio unseen.
    if (const std::string ahead = preload::library_ahead(); !ahead.empty()) {
        const std::string cause = "the program is linked with " + ahead + " ahead of " +
                                  CLDSP_PRELOAD_NAME + ", which must come first";
        if (options.require_device) {
            throw device_error("cldsp: " + cause);
        }
        return say_once("no block will move: " + cause);
    }
    // A second call, or one under cldsp-run, adds to what has been asked.
    const std::shared_ptr<const acceleration_scope> outer = compiled_scope();
    acceleration_scope scope = outer ? *outer : acceleration_scope();
    if (!options.device.empty() || !scope.device) {
        scope.device = std::make_shared<twin_device>(options.device);
    }
    scope.keep.insert(scope.keep.end(), options.keep.begin(), options.keep.end());
    scope.require_device |= options.require_device;
    set_compiled_scope(std::make_shared<acceleration_scope>(std::move(scope)));

    fail_at_exit_if_output_was_lost();
    if (static std::once_flag asked; options.report) {
        std::call_once(asked, preload::tell_at_end, print_reports);
    }
}

std::string acceleration::report_of(gr::top_block& graph)
{
    return compiled_flowgraph::report(graph);
}

} // namespace gr::cldsp
