// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cldsp/block.h>
#include <gnuradio/cldsp/visibility_info.h>

#include <optional>

// The blocks under the Python package `clenabled`, which supplies gr-clenabled's argument lists.
// Each runs an op of ours under an old name. This header is not installed.

namespace gr::cldsp::compat {

//! gr-clenabled's codes for the items of a stream.
enum data_type { complex_items = 1, float_items = 2, int_items = 3 };

//! Applies the formula that elementwise.cc lists as `function` for `type`.
class CLDSP_API elementwise : public block
{
public:
    using sptr = std::shared_ptr<elementwise>;

    //! `constants` has as many values as the formula takes: none, one or two.
    static sptr make(const std::string& name, const std::string& function, int type,
                     const std::vector<double>& constants, const std::string& device,
                     int max_batch);

protected:
    using block::block;
};

//! The same for a formula with one constant, which can change. ControlPort knows it as "Constant".
class CLDSP_API with_constant : public block
{
public:
    using sptr = std::shared_ptr<with_constant>;

    static sptr make(const std::string& function, int type, double k, const std::string& device,
                     int max_batch);

    virtual double k() const = 0;
    virtual void set_k(double k) = 0;

protected:
    using block::block;
};

//! A complex stream through real or complex taps.
template <class Tap>
class CLDSP_API filter : public decimator
{
public:
    using sptr = std::shared_ptr<filter>;

    static sptr make(int decimation, const std::vector<Tap>& taps, const std::string& device,
                     int max_batch);

    virtual std::vector<Tap> taps() const = 0;
    virtual void set_taps(const std::vector<Tap>& taps) = 0;

protected:
    using decimator::decimator;
};

class CLDSP_API signal_source : public block
{
public:
    using sptr = std::shared_ptr<signal_source>;

    static sptr make(int type, double rate, bool sine, double frequency, double amplitude,
                     const std::string& device, int max_batch);

protected:
    using block::block;
};

class CLDSP_API costas_loop : public block
{
public:
    using sptr = std::shared_ptr<costas_loop>;

    static sptr make(float bandwidth, unsigned order, const std::string& device, int max_batch);

protected:
    using block::block;
};

class CLDSP_API kernel : public block
{
public:
    using sptr = std::shared_ptr<kernel>;

    static sptr make(int inputs, const std::string& type, const std::string& function,
                     const std::string& path, const std::string& device, int max_batch);

protected:
    using block::block;
};

class CLDSP_API fft : public block
{
public:
    using sptr = std::shared_ptr<fft>;

    static sptr make(bool real, int size, bool forward, const std::vector<float>& window,
                     bool shift, int streams, const std::string& device, int max_batch);

protected:
    using block::block;
};

//! The mapped channels come interleaved on one port.
class CLDSP_API channelizer : public block
{
public:
    using sptr = std::shared_ptr<channelizer>;

    static sptr make(const std::vector<float>& taps, int channels, int hop,
                     const std::vector<int>& map, const std::string& device, int max_batch);

protected:
    using block::block;
};

/*!
 * Sends each other input's best score and lag on the port `corr`. See lag_search.h.
 *
 * With `backlog_seconds`, a device that cannot keep up passes over all but so much waiting work.
 */
class CLDSP_API lag_correlator : public block
{
public:
    using sptr = std::shared_ptr<lag_correlator>;

    static sptr make(bool real, int inputs, int frame_length, int first_lag, int last_lag,
                     int decimation, std::optional<double> backlog_seconds,
                     const std::string& device, int max_batch);

protected:
    using block::block;
};

//! See correlation_magnitude.h.
class CLDSP_API vector_correlator : public block
{
public:
    using sptr = std::shared_ptr<vector_correlator>;

    static sptr make(int size, int inputs, bool from_spectra, const std::string& device,
                     int max_batch);

protected:
    using block::block;
};

//! Results go to the file if there is one, else with `send` to the port `xcorr`, else nowhere.
class CLDSP_API xengine : public block
{
public:
    using sptr = std::shared_ptr<xengine>;

    static sptr make(const visibility_info& info, const std::string& sample_format,
                     bool synchronise, bool send, const std::optional<std::string>& file_base,
                     double rollover_size_mb, const std::string& device, int max_batch);

protected:
    using block::block;
};

} // namespace gr::cldsp::compat
