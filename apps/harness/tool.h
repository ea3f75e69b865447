// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "harness/workload.h"

#include <memory>
#include <optional>
#include <ostream>

namespace gr::cldsp::harness {

//! What a workload did. Rates are samples a second; there are none after a failure.
struct verdict {
    std::string failure;
    double error = 0;
    std::optional<double> rate;
    std::optional<double> stock_rate;
};

//! What the test-cl* programs share: options, checking, timing, JSON and the exit status.
class tool
{
public:
    //! `size_meaning` describes the bare number that may be among the arguments.
    tool(const std::string& name, const std::string& purpose,
         const std::string& size_meaning = "the most samples in a launch");
    ~tool();

    // The program's own options. Their variables hold the defaults.
    void flag(const char* name, bool& value, const char* help);
    void count(const char* name, int& value, const char* help, int least = 1);
    void text(const char* name, std::string& value, const char* help);

    //! Options without which the program shows its usage and fails.
    void require(const std::vector<std::string>& names);

    //! With any of these options, run() leaves it to the body to open the device.
    void open_no_device_with(const std::vector<std::string>& names);

    //! Reads the options, calls `body`, and returns the exit status.
    int run(int argc, char** argv, const std::function<void()>& body);

    // These are for the body to call.

    const std::string& device() const;
    int size_or(int fallback) const;

    //! A program calls this if its bare number is not the size of a launch.
    void let_blocks_choose_batches();

    //! The stream for text: standard output, or standard error if JSON is printed.
    std::ostream& out() const;

    //! Checks the workload and, if it is right, times it and its stock twin.
    verdict measure(const workload& work);

    //! As measure(), and prints the run times and the total over `streams` equal inputs.
    verdict report(const workload& work, int streams = 1);

private:
    struct state;
    std::unique_ptr<state> d_state;
};

//! A whole number with commas between its thousands, whatever the locale.
std::string with_commas(double value);

} // namespace gr::cldsp::harness
